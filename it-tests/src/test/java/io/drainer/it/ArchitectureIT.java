package io.drainer.it;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.drainer.checkpoint.CheckpointWriter;
import io.drainer.it.fixture.Drainer;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the built jar to the package map of docs/architecture.md. */
class ArchitectureIT {
    private static final String API = "io.drainer.checkpoint";
    private static final String MYSQL_BACKEND = "io.drainer.checkpoint.mysql..";
    private static final String FILE_BACKEND = "io.drainer.checkpoint.file..";

    private static final String CORE = "model state spi relay mapping";
    private static final String PRODUCTS = "mysql tidb kafka file";

    /** Each package, with the others that it may use beside checkpoint-api. */
    private static final ImmutableMap<String, String> MAY_USE = ImmutableMap.<String, String>builder()
            .put("model", "model")
            .put("state", "model")
            .put("spi", "model state")
            .put("relay", "model state spi")
            .put("mapping", "model state spi")
            .put("engine", CORE)
            .put("mysql", CORE)
            .put("tidb", CORE + " mysql")
            .put("kafka", CORE + " mysql")
            .put("file", CORE + " mysql")
            .put("app", CORE + " engine " + PRODUCTS)
            .buildOrThrow();

    private static JavaClasses jar;

    @BeforeAll
    static void readJar() throws IOException {
        // The rules need only the names of the libraries' classes.
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        jar = new ClassFileImporter()
                .importUrl(URI.create("jar:" + Drainer.jar().toUri() + "!/io/drainer/")
                        .toURL());
    }

    @Test
    void everyClassHasAPlaceOnTheMap() {
        classes()
                .should()
                .resideInAnyPackage(packages("checkpoint " + String.join(" ", MAY_USE.keySet())))
                .check(jar);
    }

    static Stream<String> mappedPackages() {
        return MAY_USE.keySet().stream();
    }

    @ParameterizedTest
    @MethodSource("mappedPackages")
    void aPackageUsesOnlyWhatTheMapAllows(String name) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(name))
                .should()
                .dependOnClassesThat(resideInAPackage("io.drainer..")
                        .and(not(resideInAnyPackage(API, API + ".backend")))
                        .and(not(resideInAnyPackage(packages(name + " " + MAY_USE.get(name))))))
                .check(jar);
    }

    @Test
    void onlyProductsUseDriversAndClients() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(CORE + " engine"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.sql..",
                        "javax.sql..",
                        "com.mysql..",
                        "org.apache.kafka..",
                        "io.grpc..",
                        "com.google.protobuf..")
                .check(jar);
    }

    @ParameterizedTest
    @ValueSource(strings = {"apply", "copy", "verify", "check"})
    void theJobsOfTheEngineArePeers(String job) {
        noClasses()
                .that()
                .resideInAnyPackage(packages("engine." + job))
                .should()
                .dependOnClassesThat(resideInAnyPackage(packages("engine"))
                        .and(not(resideInAnyPackage(packages("engine.progress engine." + job)))))
                .check(jar);
    }

    @Test
    void aSideThatCannotDoAThingHasAnotherType() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(CORE + " engine " + PRODUCTS))
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(UnsupportedOperationException.class)
                .check(jar);
    }

    @Test
    void onlyTheStatePackageSavesCheckpoints() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("checkpoint state"))
                .and()
                .areNotAssignableTo(CheckpointWriter.class)
                .should()
                .callMethodWhere(describe(
                        "a checkpoint is saved",
                        (JavaMethodCall call) -> Set.of("save", "revise").contains(call.getName())
                                && call.getTargetOwner().isAssignableTo(CheckpointWriter.class)))
                .check(jar);
    }

    @Test
    void onlyTheServerPackageReadsErrorNumbers() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("checkpoint mysql.server"))
                .should()
                .callMethod(SQLException.class, "getErrorCode")
                .check(jar);
    }

    /** Nested types may share a name with each other, as two that are called Kind do, since their owners tell them apart. */
    @Test
    void noTwoClassesShareAName() {
        assertThat(jar.stream()
                        .filter(type -> !type.getName().matches(".*\\.(package-info|wire\\..*)"))
                        .collect(groupingBy(JavaClass::getSimpleName))
                        .values())
                .filteredOn(
                        namesakes -> namesakes.size() > 1 && namesakes.stream().anyMatch(JavaClass::isTopLevelClass))
                .isEmpty();
    }

    @Test
    void checkpointApiNeedsOnlyTheJdkAndGuava() {
        classes()
                .that()
                .resideInAPackage(API)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        API,
                        "java..",
                        "javax..",
                        "com.google.common..",
                        "com.google.errorprone.annotations..",
                        "org.jspecify..")
                .check(jar);
    }

    @ParameterizedTest
    @ValueSource(strings = {MYSQL_BACKEND, FILE_BACKEND})
    void aBackendKnowsOnlyTheApi(String backend) {
        noClasses()
                .that()
                .resideInAPackage(backend)
                .should()
                .dependOnClassesThat(
                        resideInAPackage("io.drainer..").and(not(resideInAnyPackage(API, API + ".backend", backend))))
                .check(jar);
    }

    /** Patterns for packages below io.drainer, with all that they hold. Spaces separate the names. */
    private static String[] packages(String names) {
        return Stream.of(names.split(" "))
                .map(name -> "io.drainer." + name + "..")
                .toArray(String[]::new);
    }
}
