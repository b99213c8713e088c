package io.drainer.app.product;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.BaseEncoding;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The output of {@code binlogctl -cmd encrypt}: Base64 of an initialisation vector, "@", and AES-CFB cipher text. */
final class EncryptedPassword {
    static final String KEY_VARIABLE = "BINLOG_SECRET_KEY";

    /** What TiDB Binlog uses when the variable is not set. It is public, so it hides a password only from a glance. */
    private static final String DEFAULT_KEY = "a529b7665997f043a30ac8fadcb51d6aa032c226ab5b7750530b12b8c1a16a48";

    private static final int VECTOR_BYTES = 16;

    private EncryptedPassword() {}

    /** Decrypts with the hexadecimal key, or with the default if that is empty. No message holds either input. */
    static String decrypt(String encoded, String key) {
        checkArgument(
                key.matches("|(\\p{XDigit}{16}){2,4}"), "%s is not 32, 48 or 64 hexadecimal digits", KEY_VARIABLE);
        checkArgument(BaseEncoding.base64().canDecode(encoded), "is not an encrypted password");
        byte[] message = BaseEncoding.base64().decode(encoded);
        checkArgument(message.length > VECTOR_BYTES && message[VECTOR_BYTES] == '@', "is not an encrypted password");
        try {
            Cipher cipher = Cipher.getInstance("AES/CFB/NoPadding");
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    new SecretKeySpec(HexFormat.of().parseHex(key.isEmpty() ? DEFAULT_KEY : key), "AES"),
                    new IvParameterSpec(message, 0, VECTOR_BYTES));
            byte[] plain = cipher.doFinal(message, VECTOR_BYTES + 1, message.length - VECTOR_BYTES - 1);
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(plain)).toString();
        } catch (CharacterCodingException e) {
            // The format has no checksum, but a wrong key rarely gives UTF-8.
            throw new IllegalArgumentException("was encrypted with another key", e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks AES-CFB", e);
        }
    }
}
