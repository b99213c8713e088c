package io.drainer.mysql.server.catalog;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.mysql.cj.CharsetMapping;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A server's collations, which are read once. */
final class ListedCollations {
    /** Above this id, MySQL and MariaDB each have collations of their own. */
    private static final int LAST_COMMON_COLLATION = 247;

    private final Session session;
    private final Supplier<List<Collation>> collations = Suppliers.memoize(this::readCollations);
    private final Supplier<Map<Integer, String>> charsets = Suppliers.memoize(this::readCharsets);

    ListedCollations(Session session) {
        this.session = session;
    }

    Map<String, String> clientSettings(String characterSet, String collation) {
        Map<String, String> settings = new HashMap<>();
        String charset = ColumnReader.charsetName(characterSet);
        primaryCollation(charset)
                .filter(this::hasMySqlId)
                .or(() -> findCollation(
                        each -> ColumnReader.charsetName(each.characterSet()).equals(charset) && hasMySqlId(each)))
                .ifPresent(known -> settings.put("character_set_client", "" + known.id()));
        collation(collation)
                .map(known -> hasMySqlId(known) ? "" + known.id() : "'" + known.name() + "'")
                .ifPresent(value -> settings.put("collation_connection", value));
        return settings;
    }

    private boolean hasMySqlId(Collation collation) {
        return !session.has(Trait.MARIADB_GRAMMAR) || collation.id() <= LAST_COMMON_COLLATION;
    }

    List<Collation> collations() {
        return collations.get();
    }

    Optional<Collation> collation(int id) {
        return findCollation(each -> each.id() == id);
    }

    Optional<Collation> collation(String name) {
        String wanted = ColumnReader.collationName(Ascii.toLowerCase(name));
        return findCollation(each -> ColumnReader.collationName(each.name()).equals(wanted));
    }

    Optional<Collation> primaryCollation(String characterSet) {
        String wanted = ColumnReader.charsetName(Ascii.toLowerCase(characterSet));
        return findCollation(each ->
                each.primary() && ColumnReader.charsetName(each.characterSet()).equals(wanted));
    }

    Map<Integer, String> charsets() {
        return charsets.get();
    }

    private Map<Integer, String> readCharsets() {
        Map<Integer, String> byId = new HashMap<>();
        collations.get().forEach(each -> byId.put(each.id(), ColumnReader.charsetName(each.characterSet())));
        // An upstream's rows are labelled with any of MySQL's collations, of which this server may lack many.
        Set<String> own = Set.copyOf(byId.values());
        for (int id = 1; id < CharsetMapping.MAP_SIZE; id++) {
            String name = ColumnReader.charsetName(
                    Strings.nullToEmpty(CharsetMapping.getStaticMysqlCharsetNameForCollationIndex(id)));
            if (own.contains(name)) {
                byId.putIfAbsent(id, name);
            }
        }
        return Map.copyOf(byId);
    }

    private Optional<Collation> findCollation(Predicate<Collation> wanted) {
        return collations.get().stream().filter(wanted).findFirst();
    }

    private List<Collation> readCollations() {
        String query = session.has(Trait.SHARED_COLLATIONS)
                ? "SELECT id, full_collation_name, character_set_name, is_default = 'Yes' FROM information_schema.collation_character_set_applicability"
                : "SELECT id, collation_name, character_set_name, is_default = 'Yes' FROM information_schema.collations";
        return session.list(
                query, row -> new Collation(row.getInt(1), row.getString(2), row.getString(3), row.getBoolean(4)));
    }
}
