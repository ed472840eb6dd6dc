package main

import (
	"context"
	"regexp"
	"slices"

	"github.com/IBM/sarama"
)

type saramaHandler struct{ request }

func (h saramaHandler) Setup(session sarama.ConsumerGroupSession) error {
	h.tell(event{"assigned": partitionNames(session.Claims())})
	return nil
}

func (saramaHandler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

// Sarama has chosen the starting offset by the time that it hands over a claim.
func (h saramaHandler) ConsumeClaim(_ sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	h.tell(event{"partition": partitionName(claim.Topic(), claim.Partition()), "idle": true})
	for message := range claim.Messages() {
		h.tellRecord(message.Topic, message.Partition, message.Offset)
	}
	return nil
}

func consumeWithSarama(ctx context.Context, r request) error {
	config := sarama.NewConfig()
	config.Metadata.AllowAutoTopicCreation = false
	config.Consumer.Offsets.AutoCommit.Enable = false
	if initial, given := map[string]int64{"earliest": sarama.OffsetOldest, "latest": sarama.OffsetNewest}[r.Policy]; given {
		config.Consumer.Offsets.Initial = initial
	}
	if r.Isolation == "read_committed" {
		config.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	client, err := sarama.NewClient([]string{r.Bootstrap}, config)
	if err != nil {
		return err
	}
	defer client.Close()

	topics := r.Topics
	if r.Pattern != "" { // Sarama has no pattern subscription: applications match the list of topics.
		if topics, err = client.Topics(); err != nil {
			return err
		}
		pattern := regexp.MustCompile(r.Pattern)
		topics = slices.DeleteFunc(topics, func(topic string) bool { return !pattern.MatchString(topic) })
	}
	group, err := sarama.NewConsumerGroupFromClient(r.Group, client)
	if err != nil {
		return err
	}
	defer group.Close()
	for err == nil && ctx.Err() == nil {
		err = group.Consume(ctx, topics, saramaHandler{r})
	}
	return err
}
