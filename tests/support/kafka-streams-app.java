import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Repartitioned;

/** Arguments: bootstrap servers, application id, input topic. Joins with the streams protocol (KIP-1071). */
class StreamsApp {
  public static void main(String[] args) {
    Properties config = new Properties();
    config.put("bootstrap.servers", args[0]);
    config.put("application.id", args[1]);
    config.put("group.protocol", "streams");
    config.put("commit.interval.ms", "200");
    config.put("default.key.serde", Serdes.StringSerde.class);
    config.put("default.value.serde", Serdes.StringSerde.class);

    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(args[2]).repartition(Repartitioned.as("keyed")).foreach((key, value) -> {});
    new KafkaStreams(builder.build(), config).start();
  }
}
