package io.drainer.mysql.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads certificates and private keys in the PEM forms that OpenSSL and MySQL write. */
final class PemFiles {
    private static final int MAX_BYTES = 4 << 20;
    private static final String KEY_REMEDY = "give the unencrypted PEM key that belongs to ssl-cert as ssl-key";
    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----((?:[^-]++|-(?!--))*+)-----END \\1-----");

    private PemFiles() {}

    /** All certificates of the file, in its order; at least one. */
    static List<X509Certificate> certificates(Path file) {
        String remedy = "give a PEM file that has a BEGIN CERTIFICATE line";
        List<X509Certificate> certificates = new ArrayList<>();
        Matcher block = BLOCK.matcher(read(file));
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            while (block.find()) {
                if (block.group(1).endsWith("CERTIFICATE")) {
                    certificates.add(
                            (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(decode(block))));
                }
            }
        } catch (CertificateException | IllegalArgumentException e) {
            throw unusable(file, "holds a damaged certificate", remedy);
        }
        if (certificates.isEmpty()) {
            throw unusable(file, "holds no certificate", remedy);
        }
        return certificates;
    }

    /** The file's key, in PKCS#8, PKCS#1 (RSA) or SEC1 (EC) form, which must be the certificate's. */
    static PrivateKey privateKey(Path file, X509Certificate certificate) {
        Matcher block = BLOCK.matcher(read(file));
        while (block.find()) {
            String label = block.group(1);
            if (!label.endsWith("PRIVATE KEY")) {
                continue;
            }
            if (label.startsWith("ENCRYPTED") || block.group(2).contains("Proc-Type:")) {
                throw unusable(file, "holds an encrypted key", "decrypt it with: openssl pkey -in FILE -out NEW_FILE");
            }
            PublicKey publicKey = certificate.getPublicKey();
            try {
                byte[] pkcs8 = label.equals("PRIVATE KEY") ? decode(block) : wrapInPkcs8(decode(block), publicKey);
                PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                        .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
                if (arePair(key, publicKey)) {
                    return key;
                }
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                throw unusable(file, "holds a damaged key, or one that does not match the certificate", KEY_REMEDY);
            }
            throw unusable(file, "holds a key that does not match the certificate", KEY_REMEDY);
        }
        throw unusable(file, "holds no private key", KEY_REMEDY);
    }

    /**
     * The JDK reads only PKCS#8, which is either older form behind a version and an algorithm identifier. The public
     * key's encoding starts with that same identifier, curve included.
     */
    private static byte[] wrapInPkcs8(byte[] key, PublicKey publicKey) {
        byte[] info = publicKey.getEncoded();
        int start = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
        byte[] version = {0x02, 1, 0};
        return der(0x30, Bytes.concat(version, algorithm, der(0x04, key)));
    }

    private static byte[] der(int tag, byte[] content) {
        int length = content.length;
        byte[] header = length < 0x80
                ? new byte[] {(byte) tag, (byte) length}
                : length < 0x100
                        ? new byte[] {(byte) tag, (byte) 0x81, (byte) length}
                        : new byte[] {(byte) tag, (byte) 0x82, (byte) (length >> 8), (byte) length};
        return Bytes.concat(header, content);
    }

    /** A wrong pair would otherwise show only as a handshake that the server breaks off. */
    private static boolean arePair(PrivateKey key, PublicKey publicKey) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        return signature.verify(signed);
    }

    private static byte[] decode(Matcher block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    private static String read(Path file) {
        try (InputStream input = Files.newInputStream(file)) {
            byte[] content = input.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw unusable(file, "is larger than " + (MAX_BYTES >> 20) + " MiB", "give the path of a PEM file");
            }
            return new String(content, ISO_8859_1);
        } catch (NoSuchFileException e) {
            throw unusable(file, "does not exist", "correct the path; a relative one starts at the working directory");
        } catch (AccessDeniedException e) {
            throw unusable(file, "cannot be read: permission denied", "let this user read it");
        } catch (IOException e) {
            throw unusable(file, "cannot be read: " + e.getMessage(), "give the path of a PEM file");
        }
    }

    private static DrainerException unusable(Path file, String problem, String remedy) {
        return new DrainerException(ErrorCode.ACCESS_DENIED, "the TLS file " + file + " " + problem, remedy);
    }
}
