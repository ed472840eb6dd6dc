import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/** Arguments: bootstrap servers, application id, input topic, state directory. Counts records by their value. */
class CountingApp {
  public static void main(String[] args) {
    Properties config = new Properties();
    config.put("bootstrap.servers", args[0]);
    config.put("application.id", args[1]);
    config.put("state.dir", args[3]);
    config.put("commit.interval.ms", "200");
    config.put("session.timeout.ms", "6000");
    config.put("heartbeat.interval.ms", "1000");
    config.put("default.key.serde", Serdes.StringSerde.class);
    config.put("default.value.serde", Serdes.StringSerde.class);

    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream(args[2])
        .groupBy((key, value) -> value)
        .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
    new KafkaStreams(builder.build(), config).start();
  }
}
