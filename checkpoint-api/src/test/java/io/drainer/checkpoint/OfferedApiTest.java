package io.drainer.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.common.io.Resources;
import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Compares the public types of this module, and of its test jar, with the record in {@code offered-api.txt}. Plug-ins are
 * built against them, so lines are only ever added to the record.
 */
class OfferedApiTest {
    private static final String PACKAGE = "io.drainer.checkpoint";

    private static final Set<String> OF_OBJECT = Set.of("equals", "hashCode", "toString");

    private static final Set<String> RECORDED = new TreeSet<>();
    private static final Set<String> PRESENT = new TreeSet<>();

    @BeforeAll
    static void readBoth() throws IOException {
        RECORDED.addAll(Resources.readLines(Resources.getResource("offered-api.txt"), UTF_8));
        ClassPath classes = ClassPath.from(OfferedApiTest.class.getClassLoader());
        Sets.union(classes.getTopLevelClasses(PACKAGE), classes.getTopLevelClasses(PACKAGE + ".backend"))
                .forEach(found -> describe(found.load()));
    }

    @Test
    void allThatWasOfferedIsStillThere() {
        assertThat(Sets.difference(RECORDED, PRESENT))
                .as("signatures that plug-ins may use, and that have gone or changed")
                .isEmpty();
    }

    @Test
    void noOfferedTypeHasANewAbstractMethod() {
        assertThat(Sets.difference(PRESENT, RECORDED))
                .as("methods that no existing plug-in implements; give them a default")
                .noneMatch(line -> line.contains("abstract ") && line.contains("(") && isOfARecordedType(line));
    }

    @Test
    void allThatIsOfferedIsRecorded() {
        assertThat(String.join("\n", Sets.difference(PRESENT, RECORDED)))
                .as("lines to add to offered-api.txt, if the other tests pass")
                .isEmpty();
    }

    private static boolean isOfARecordedType(String line) {
        String type = line.substring(0, line.indexOf(':') + 1);
        return RECORDED.stream().anyMatch(recorded -> recorded.startsWith(type));
    }

    private static void describe(Class<?> type) {
        if (!isOffered(type.getModifiers())) {
            return;
        }
        add(type, Modifier.toString(type.getModifiers()) + (type.isSealed() ? " sealed" : ""));
        Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                .map(Type::getTypeName)
                .forEach(parent -> add(type, "is a " + parent));
        Stream.<Member[]>of(type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
                .flatMap(Arrays::stream)
                .filter(member -> isOffered(member.getModifiers()) && !member.isSynthetic())
                .filter(member -> !OF_OBJECT.contains(member.getName()))
                .forEach(member -> add(type, signature(member).replace(type.getName() + ".", "")));
        Arrays.stream(type.getDeclaredClasses()).forEach(OfferedApiTest::describe);
    }

    private static String signature(Member member) {
        return member instanceof Executable executable
                ? executable.toGenericString().replace("synchronized ", "")
                : ((Field) member).toGenericString();
    }

    private static boolean isOffered(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static void add(Class<?> type, String fact) {
        PRESENT.add((type.getName() + ": " + fact).replace(PACKAGE + ".", "").replace("java.lang.", ""));
    }
}
