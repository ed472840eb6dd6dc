package main

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	fetchKey     = 1
	heartbeatKey = 12
	quietFetches = 8
)

// franz-go does not tell its position. It has one everywhere once it does nothing but fetch, several times over.
type idleWatch struct {
	sync.Mutex
	request
	assigned          []string
	inFlight, fetches int
}

func (w *idleWatch) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, err error) {
	w.Lock()
	defer w.Unlock()
	if key != fetchKey && key != heartbeatKey && err == nil {
		w.inFlight++
		w.fetches = 0
	}
}

func (w *idleWatch) OnBrokerRead(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	w.Lock()
	defer w.Unlock()
	if key != fetchKey && key != heartbeatKey {
		w.inFlight--
	} else if key == fetchKey && w.inFlight == 0 {
		if w.fetches++; w.fetches == quietFetches {
			for _, partition := range w.assigned {
				w.tell(event{"partition": partition, "idle": true})
			}
		}
	}
}

func (w *idleWatch) onAssigned(_ context.Context, _ *kgo.Client, added map[string][]int32) {
	w.Lock()
	defer w.Unlock()
	w.assigned = append(w.assigned, partitionNames(added)...)
	w.tell(event{"assigned": w.assigned})
}

func franzOffset(policy string) (kgo.Offset, error) {
	switch policy {
	case "earliest":
		return kgo.NewOffset().AtStart(), nil
	case "latest":
		return kgo.NewOffset().AtEnd(), nil
	case "none":
		return kgo.NewOffset().AtCommitted(), nil
	}
	duration, err := time.ParseDuration(strings.ToLower(strings.TrimPrefix(policy, "by_duration:PT")))
	return kgo.NewOffset().AfterMilli(time.Now().Add(-duration).UnixMilli()), err
}

func consumeWithFranz(ctx context.Context, r request) error {
	watch := &idleWatch{request: r}
	options := []kgo.Opt{
		kgo.SeedBrokers(r.Bootstrap),
		kgo.ConsumerGroup(r.Group),
		kgo.DisableAutoCommit(),
		kgo.DisableClientMetrics(),
		kgo.FetchMaxWait(200 * time.Millisecond),
		kgo.MetadataMinAge(100 * time.Millisecond),
		kgo.WithHooks(watch),
		kgo.OnPartitionsAssigned(watch.onAssigned),
	}
	if r.Pattern == "" {
		options = append(options, kgo.ConsumeTopics(r.Topics...))
	} else {
		options = append(options, kgo.ConsumeTopics(r.Pattern), kgo.ConsumeRegex())
	}
	if r.Isolation == "read_committed" {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	if r.Policy != "" {
		offset, err := franzOffset(r.Policy)
		if err != nil {
			return err
		}
		options = append(options, kgo.ConsumeResetOffset(offset))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return err
	}
	defer client.Close()

	for {
		fetches := client.PollFetches(ctx)
		if ctx.Err() != nil {
			return nil
		}
		fetches.EachRecord(func(record *kgo.Record) { r.tellRecord(record.Topic, record.Partition, record.Offset) })
		fetches.EachError(func(topic string, partition int32, err error) {
			var notice *kgo.ErrDataLoss
			if errors.As(err, &notice) {
				return // It has moved to where the epoch ended, and carries on.
			}
			name := err.Error()
			var kafkaError *kerr.Error
			if errors.As(err, &kafkaError) {
				name = kafkaError.Message
			}
			r.tell(event{"partition": partitionName(topic, partition), "error": name})
			// Or else it would fetch the same error as fast as it can.
			client.PauseFetchPartitions(map[string][]int32{topic: {partition}})
		})
	}
}
