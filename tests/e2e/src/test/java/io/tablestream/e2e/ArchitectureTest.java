package io.tablestream.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/testkit/"))
          .importPackages("io.tablestream");

  @Test
  void dependenciesPointOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("core")
        .definedBy("io.tablestream", "io.tablestream.internal..")
        .layer("jdbc")
        .definedBy("io.tablestream.jdbc..")
        .layer("postgres")
        .definedBy("io.tablestream.postgres..")
        .layer("mysql")
        .definedBy("io.tablestream.mysql..")
        .layer("duckdb")
        .definedBy("io.tablestream.duckdb..")
        .layer("mongodb")
        .definedBy("io.tablestream.mongodb..")
        .layer("kafka")
        .definedBy("io.tablestream.kafka..")
        .layer("debezium")
        .definedBy("io.tablestream.debezium..")
        .layer("udf")
        .definedBy("io.tablestream.udf..")
        .layer("jobs")
        .definedBy("io.tablestream.jobs..")
        .layer("sql")
        .definedBy("io.tablestream.sql..")
        .layer("deploy")
        .definedBy("io.tablestream.deploy..")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .whereLayer("jdbc")
        .mayOnlyAccessLayers("core")
        .whereLayer("postgres")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("mysql")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("duckdb")
        .mayOnlyAccessLayers("core", "jdbc")
        .whereLayer("mongodb")
        .mayOnlyAccessLayers("core")
        .whereLayer("kafka")
        .mayOnlyAccessLayers("core")
        .whereLayer("debezium")
        .mayOnlyAccessLayers("core")
        .whereLayer("udf")
        .mayNotAccessAnyLayer()
        .whereLayer("jobs")
        .mayOnlyAccessLayers("core")
        .whereLayer("sql")
        .mayOnlyAccessLayers("core", "jdbc", "udf", "jobs")
        .whereLayer("deploy")
        .mayOnlyAccessLayers("core", "jdbc", "jobs", "sql")
        .check(PRODUCT);
  }

  @Test
  void aDriverIsKnownOnlyToItsConnector() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..postgres..", "..deploy.internal.server..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.postgresql..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideOutsideOfPackage("..mysql..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.mysql..", "com.github.shyiko..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideOutsideOfPackage("..mongodb..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.mongodb..", "org.bson..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideOutsideOfPackages("io.tablestream.kafka..", "io.tablestream.debezium..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideOutsideOfPackage("..duckdb..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.duckdb..")
        .check(PRODUCT);
  }

  /** What stands here is promised to users for good, so an addition must be meant. */
  @Test
  void thePublicSurfaceIsThisSmall() {
    assertThat(
            PRODUCT.stream()
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .map(JavaClass::getName)
                .filter(name -> !name.contains(".internal."))
                .map(name -> name.replace("io.tablestream.", "")))
        .containsExactlyInAnyOrder(
            "Change",
            "TableName",
            "TableStreamException",
            "jobs.ChangeSource",
            "jobs.ChangeSource$Builder",
            "jobs.ChangeSink",
            "jobs.ChangeSink$Builder",
            "jobs.LoadStrategy",
            "jobs.Replication",
            "jobs.Replication$Builder",
            "jobs.ReplicationJob",
            "jobs.Comparison",
            "jobs.Comparison$Builder",
            "jobs.Difference",
            "jobs.Difference$Type",
            "jobs.TableReport",
            "debezium.DebeziumChanges",
            "udf.EarliestByOffset",
            "udf.LatestByOffset",
            "deploy.Main");
  }

  @Test
  void everyClassOfTheApiSaysHowStableItIs() {
    classes()
        .that()
        .resideInAnyPackage(
            "io.tablestream",
            "io.tablestream.debezium",
            "io.tablestream.jobs",
            "io.tablestream.udf")
        .and()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .should()
        .beAnnotatedWith(PublicEvolving.class)
        .check(PRODUCT);
  }
}
