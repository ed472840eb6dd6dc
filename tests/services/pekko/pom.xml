<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- Only a list of jars: what ProjectionDriver.java runs on. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>offsetscope</groupId>
  <artifactId>pekko-driver</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencyManagement>
    <dependencies>
      <dependency><groupId>org.apache.pekko</groupId><artifactId>pekko-bom_2.13</artifactId><version>1.0.3</version><type>pom</type><scope>import</scope></dependency>
    </dependencies>
  </dependencyManagement>
  <dependencies>
    <dependency><groupId>org.apache.pekko</groupId><artifactId>pekko-projection-jdbc_2.13</artifactId><version>1.0.0</version></dependency>
    <dependency><groupId>org.apache.pekko</groupId><artifactId>pekko-persistence-typed_2.13</artifactId></dependency>
    <dependency><groupId>org.apache.pekko</groupId><artifactId>pekko-projection-eventsourced_2.13</artifactId><version>1.0.0</version></dependency>
    <dependency><groupId>org.apache.pekko</groupId><artifactId>pekko-persistence-jdbc_2.13</artifactId><version>1.0.0</version></dependency>
    <dependency><groupId>org.postgresql</groupId><artifactId>postgresql</artifactId><version>42.7.4</version></dependency>
  </dependencies>
</project>
