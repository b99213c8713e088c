<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.drainer</groupId>
    <artifactId>drainer-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>checkpoint-mysql</artifactId>
  <description>The checkpoint store on MySQL or TiDB.</description>

  <dependencies>
    <dependency>
      <groupId>io.drainer</groupId>
      <artifactId>checkpoint-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
