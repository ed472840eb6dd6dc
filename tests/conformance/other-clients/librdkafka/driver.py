"""Runs real librdkafka consumers, a thread each. tests/support/consumers/driver.ts describes the lines in and out."""

import json
import sys
import threading

from confluent_kafka import Consumer, libversion

output = threading.Lock()


def report(**event):
    with output:
        print(json.dumps(event), flush=True)


def consume(request, stopping):
    def tell(**event):
        report(id=request["id"], **event)

    idle = set()

    def on_statistics(text):
        # Only a fetch response tells it both bounds, so a position between them has been accepted.
        for topic, statistics in json.loads(text)["topics"].items():
            for number, at in statistics["partitions"].items():
                name = f"{topic}-{number}"
                accepted = 0 <= at["lo_offset"] <= at["next_offset"] <= at["hi_offset"]
                if at["fetch_state"] == "active" and accepted and name not in idle:
                    idle.add(name)
                    tell(partition=name, idle=True)

    settings = {
        "bootstrap.servers": request["bootstrap"],
        "group.id": request["group"],
        "enable.auto.commit": False,
        "enable.metrics.push": False,
        "fetch.wait.max.ms": 200,
        "statistics.interval.ms": 500,
        "stats_cb": on_statistics,
    }
    if "policy" in request:
        settings["auto.offset.reset"] = {"none": "error"}.get(request["policy"], request["policy"])
    if "isolation" in request:
        settings["isolation.level"] = request["isolation"]

    try:
        consumer = Consumer(settings)
        consumer.subscribe(
            ["^" + request["pattern"]] if "pattern" in request else request["topics"],
            on_assign=lambda _, held: tell(assigned=sorted(f"{p.topic}-{p.partition}" for p in held)),
        )
        while not stopping.is_set():
            message = consumer.poll(0.2)
            if message is None:
                continue
            name = f"{message.topic()}-{message.partition()}"
            if message.error():
                tell(partition=name, error="ERR_" + message.error().name())
            else:
                tell(partition=name, first=str(message.offset()), last=str(message.offset()), count=1)
        consumer.close()
    except Exception as error:
        tell(crashed=repr(error))
    tell(stopped=True)


report(version=libversion()[0])
running = {}
for line in sys.stdin:
    request = json.loads(line)
    if "stop" in request:
        running[request["id"]].set()
    else:
        running[request["id"]] = threading.Event()
        threading.Thread(target=consume, args=(request, running[request["id"]])).start()
for stopping in running.values():
    stopping.set()
