<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tablestream</groupId>
    <artifactId>tablestream-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tablestream-debezium</artifactId>
  <description>Turns the records of Flink CDC's sources into changes. It is not in the jar for a cluster.</description>

  <dependencies>
    <dependency>
      <groupId>io.tablestream</groupId>
      <artifactId>tablestream-core</artifactId>
    </dependency>
    <!-- The user's Flink CDC connector brings these. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-debezium</artifactId>
      <version>${flink-cdc.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <version>3.2.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>${jackson.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
