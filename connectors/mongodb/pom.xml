<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tablestream</groupId>
    <artifactId>tablestream-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tablestream-mongodb</artifactId>
  <description>MongoDB as a source.</description>

  <dependencies>
    <dependency>
      <groupId>io.tablestream</groupId>
      <artifactId>tablestream-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mongodb</groupId>
      <artifactId>mongodb-driver-sync</artifactId>
      <version>5.15.0</version>
      <exclusions>
        <!-- Maps documents to Java records, which nothing here does. -->
        <exclusion>
          <groupId>org.mongodb</groupId>
          <artifactId>bson-record-codec</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
