package io.drainer.app.metrics;

import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes Prometheus's text format. Its client libraries would add {@code _total} to the counters of TiDB Binlog. */
final class Exposition {
    private final StringBuilder text = new StringBuilder();

    /** A null value leaves the sample out. */
    void gauge(String name, String help, @Nullable Number value) {
        head(name, "gauge", help);
        if (value != null) {
            sample(name, "", value);
        }
    }

    void gauge(String name, String help, String label, Map<?, ? extends Number> values) {
        head(name, "gauge", help);
        values.forEach((key, value) -> sample(name, label(label, key), value));
    }

    void counter(String name, String help, Number value) {
        head(name, "counter", help);
        sample(name, "", value);
    }

    void counter(String name, String help, String label, Map<?, ? extends Number> values) {
        head(name, "counter", help);
        values.forEach((key, value) -> sample(name, label(label, key), value));
    }

    void histogram(String name, String help, Histogram histogram) {
        head(name, "histogram", help);
        histogram.writeTo(this, name, "");
    }

    void histogram(String name, String help, String label, Map<String, Histogram> histograms) {
        head(name, "histogram", help);
        histograms.forEach((key, histogram) -> histogram.writeTo(this, name, label(label, key)));
    }

    private void head(String name, String type, String help) {
        text.append("# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n");
    }

    void sample(String name, String labels, Number value) {
        text.append(name + (labels.isEmpty() ? "" : "{" + labels + "}") + " " + plain(value) + "\n");
    }

    static String plain(Number number) {
        return new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
    }

    private static String label(String name, Object value) {
        String escaped =
                value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        return name + "=\"" + escaped + "\"";
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
