// Runs real franz-go or Sarama consumers. tests/support/consumers/driver.ts describes the lines in and out.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"sync"
)

type request struct {
	ID        int
	Stop      bool
	Bootstrap string
	Group     string
	Topics    []string
	Pattern   string
	Policy    string
	Isolation string
}

type event map[string]any

var clients = map[string]struct {
	module  string
	consume func(context.Context, request) error
}{
	"franz-go": {"github.com/twmb/franz-go", consumeWithFranz},
	"sarama":   {"github.com/IBM/sarama", consumeWithSarama},
}

var output sync.Mutex

func report(e event) {
	output.Lock()
	defer output.Unlock()
	json.NewEncoder(os.Stdout).Encode(e)
}

func (r request) tell(e event) {
	e["id"] = r.ID
	report(e)
}

func (r request) tellRecord(topic string, partition int32, offset int64) {
	text := strconv.FormatInt(offset, 10)
	r.tell(event{"partition": partitionName(topic, partition), "first": text, "last": text, "count": 1})
}

func partitionName(topic string, partition int32) string {
	return fmt.Sprintf("%s-%d", topic, partition)
}

func partitionNames(assignment map[string][]int32) []string {
	names := []string{}
	for topic, partitions := range assignment {
		for _, partition := range partitions {
			names = append(names, partitionName(topic, partition))
		}
	}
	return names
}

func main() {
	client := clients[os.Args[1]]
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == client.module {
			report(event{"version": module.Version[1:]})
		}
	}

	stops := map[int]context.CancelFunc{}
	var running sync.WaitGroup
	for input := json.NewDecoder(os.Stdin); ; {
		var r request
		if input.Decode(&r) != nil {
			break
		}
		if r.Stop {
			stops[r.ID]()
			continue
		}
		ctx, stop := context.WithCancel(context.Background())
		stops[r.ID] = stop
		running.Go(func() {
			if err := client.consume(ctx, r); err != nil {
				r.tell(event{"crashed": err.Error()})
			}
			r.tell(event{"stopped": true})
		})
	}
	for _, stop := range stops {
		stop()
	}
	running.Wait()
}
