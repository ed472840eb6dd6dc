import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Runs real KafkaConsumers, a thread each, and reports what they do. driver.ts describes the lines in and out. */
public class ConsumerDriver extends Thread {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    private static final Map<Integer, ConsumerDriver> RUNNING = new ConcurrentHashMap<>();
    private static final int POLLS_BEFORE_WAITING = 15;

    private final int id;
    private final JsonNode request;
    private final Set<TopicPartition> settled = new HashSet<>();
    private final Map<TopicPartition, Integer> pollsWithoutPosition = new HashMap<>();
    private Set<TopicPartition> assigned = Set.of();
    private volatile boolean stopping;

    ConsumerDriver(int id, JsonNode request) {
        this.id = id;
        this.request = request;
    }

    public static void main(String[] args) throws Exception {
        var build = new Properties();
        build.load(KafkaConsumer.class.getResourceAsStream("/kafka/kafka-version.properties"));
        OUT.println(JSON.writeValueAsString(Map.of("version", build.get("version"))));
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            JsonNode request = JSON.readTree(line);
            int id = request.get("id").asInt();
            if (request.has("stop")) RUNNING.get(id).stopping = true;
            else RUNNING.computeIfAbsent(id, key -> new ConsumerDriver(id, request)).start();
        }
        RUNNING.values().forEach(driver -> driver.stopping = true);
    }

    @Override
    public void run() {
        try (var consumer = new KafkaConsumer<>(settings(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            subscribe(consumer);
            while (!stopping) step(consumer);
        } catch (Exception error) {
            error.printStackTrace();
            report("crashed", error.toString());
        }
        report("stopped", true);
    }

    private Properties settings() {
        var settings = new Properties();
        settings.put("bootstrap.servers", request.get("bootstrap").asText());
        settings.put("group.id", request.get("group").asText());
        settings.put("enable.auto.commit", String.valueOf(request.path("autoCommit").asBoolean()));
        settings.put("auto.commit.interval.ms", "500");
        settings.put("allow.auto.create.topics", "false");
        settings.put("enable.metrics.push", "false");
        Map.of("policy", "auto.offset.reset", "isolation", "isolation.level", "protocol", "group.protocol")
            .forEach((field, name) -> {
                if (request.hasNonNull(field)) settings.put(name, request.get(field).asText());
            });
        request.path("config").properties().forEach(entry -> settings.put(entry.getKey(), entry.getValue().asText()));
        return settings;
    }

    private void subscribe(Consumer<?, ?> consumer) {
        var topics = new ArrayList<String>();
        var partitions = new ArrayList<TopicPartition>();
        request.path("topics").forEach(topic -> topics.add(topic.asText()));
        request.path("assign").forEach(
            row -> partitions.add(new TopicPartition(row.get("topic").asText(), row.get("partition").asInt())));
        if (request.hasNonNull("pattern")) consumer.subscribe(Pattern.compile(request.get("pattern").asText()));
        else if (partitions.isEmpty()) consumer.subscribe(topics);
        else consumer.assign(partitions);
    }

    private void step(Consumer<byte[], byte[]> consumer) {
        try {
            var records = consumer.poll(Duration.ofMillis(200));
            reportAssignment(consumer);
            for (TopicPartition partition : records.partitions()) {
                var batch = records.records(partition);
                settled.add(partition);
                report("partition", partition.toString(), "first", String.valueOf(batch.get(0).offset()),
                    "last", String.valueOf(batch.get(batch.size() - 1).offset()), "count", batch.size());
            }
            for (TopicPartition partition : assigned) if (!settled.contains(partition)) reportIdle(consumer, partition);
        } catch (InvalidOffsetException error) {
            reportAssignment(consumer);
            for (TopicPartition partition : error.partitions()) {
                if (settled.add(partition)) report("partition", partition.toString(), "error", error.getClass().getSimpleName());
            }
            // Setting the failed partitions aside lets the others show what they do, but auto-commit would store that.
            if (request.path("autoCommit").asBoolean()) throw error;
            consumer.pause(error.partitions());
            error.partitions().forEach(partition -> consumer.seek(partition, 0));
        }
    }

    private void reportAssignment(Consumer<?, ?> consumer) {
        if (consumer.assignment().equals(assigned)) return;
        assigned = new HashSet<>(consumer.assignment());
        report("assigned", assigned.stream().map(TopicPartition::toString).sorted().toList());
    }

    /** A position counts only once a fetch from it has succeeded: until then it may yet prove out of range. */
    private void reportIdle(Consumer<?, ?> consumer, TopicPartition partition) {
        boolean fetched = consumer.metrics().keySet().stream().anyMatch(metric -> isLagOf(partition, metric));
        try {
            long position = consumer.position(partition, Duration.ZERO);
            pollsWithoutPosition.remove(partition);
            if (!fetched) return;
            settled.add(partition);
            report("partition", partition.toString(), "idle", true, "position", String.valueOf(position));
        } catch (TimeoutException noPosition) {
            if (pollsWithoutPosition.merge(partition, 1, Integer::sum) == POLLS_BEFORE_WAITING) {
                report("partition", partition.toString(), "waiting", true);
            }
        }
    }

    /** The consumer creates this metric at a partition's first successful fetch. */
    private static boolean isLagOf(TopicPartition partition, MetricName metric) {
        return metric.name().equals("records-lag")
            && partition.topic().equals(metric.tags().get("topic"))
            && String.valueOf(partition.partition()).equals(metric.tags().get("partition"));
    }

    private void report(Object... pairs) {
        var event = new HashMap<Object, Object>(Map.of("id", id));
        for (int index = 0; index < pairs.length; index += 2) event.put(pairs[index], pairs[index + 1]);
        OUT.println(JSON.valueToTree(event).toString());
    }
}
