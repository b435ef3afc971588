<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tablestream</groupId>
    <artifactId>tablestream-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>tablestream-sql</artifactId>
  <description>Statements, the stream catalog, and the connector for Flink's Table API.</description>

  <dependencies>
    <dependency>
      <groupId>io.tablestream</groupId>
      <artifactId>tablestream-jobs</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tablestream</groupId>
      <artifactId>tablestream-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tablestream</groupId>
      <artifactId>tablestream-udf</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <!-- A cluster brings these itself. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-runtime</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-planner_2.12</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
