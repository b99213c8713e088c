package io.drainer.mysql.server;

import io.drainer.model.disk.TextFiles;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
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
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Reads certificates and private keys in the PEM forms that OpenSSL and MySQL write. One file may hold both. */
final class PemFiles {
    private static final String FILE_REMEDY =
            "give the path of a PEM file; a relative one starts at the working directory";
    private static final String CERTIFICATE_REMEDY = "give a PEM file that has a BEGIN CERTIFICATE line";
    private static final String KEY_REMEDY = "give the unencrypted PEM key that belongs to ssl-cert as ssl-key";

    private PemFiles() {}

    /** All certificates of the file, in its order; at least one. */
    static List<X509Certificate> certificates(Path file) {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (PemObject block : blocks(file, "CERTIFICATE")) {
                certificates.add(
                        (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block.getContent())));
            }
        } catch (CertificateException | IOException | DecoderException e) {
            throw unusable(file, "holds a damaged certificate", CERTIFICATE_REMEDY);
        }
        if (certificates.isEmpty()) {
            throw unusable(file, "holds no certificate", CERTIFICATE_REMEDY);
        }
        return certificates;
    }

    /** The file's key, in PKCS#8, PKCS#1 (RSA) or SEC1 (EC) form, which must be the certificate's. */
    static PrivateKey privateKey(Path file, X509Certificate certificate) {
        PublicKey publicKey = certificate.getPublicKey();
        try {
            PemObject block = blocks(file, "PRIVATE KEY").stream()
                    .findFirst()
                    .orElseThrow(() -> unusable(file, "holds no private key", KEY_REMEDY));
            // The older forms say in a header how they are encrypted, and have no other headers.
            if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
                throw unusable(file, "holds an encrypted key", "decrypt it with: openssl pkey -in FILE -out NEW_FILE");
            }
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(asPkcs8(block, publicKey)));
            if (!arePair(key, publicKey)) {
                throw unusable(file, "holds a key that does not match the certificate", KEY_REMEDY);
            }
            return key;
        } catch (GeneralSecurityException | IOException | DecoderException e) {
            throw unusable(file, "holds a damaged key, or one that does not match the certificate", KEY_REMEDY);
        }
    }

    /** The JDK reads only PKCS#8, which is either older form together with the algorithm that the certificate names. */
    private static byte[] asPkcs8(PemObject key, PublicKey publicKey) throws IOException {
        AlgorithmIdentifier algorithm =
                SubjectPublicKeyInfo.getInstance(publicKey.getEncoded()).getAlgorithm();
        return key.getType().equals("PRIVATE KEY")
                ? key.getContent()
                : new PrivateKeyInfo(algorithm, key.getContent()).getEncoded();
    }

    /** A wrong pair would otherwise show only as a handshake that the server breaks off. */
    private static boolean arePair(PrivateKey key, PublicKey publicKey) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        // Not an empty message, whose EdDSA signature the JDK does not accept.
        byte[] message = publicKey.getEncoded();
        signature.initSign(key);
        signature.update(message);
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        signature.update(message);
        return signature.verify(signed);
    }

    private static List<PemObject> blocks(Path file, String kind) throws IOException {
        // Pasting brings no-break spaces, and indents the BEGIN and END lines or joins them to their neighbours.
        // The reader wants those lines alone.
        String text = TextFiles.read(file, FILE_REMEDY, (fault, remedy) -> unusable(file, fault, remedy))
                .replaceAll("[\\h\\x{FEFF}]", " ")
                .replaceAll("-----END [A-Z0-9 ]+-----", "\n$0\n")
                .replaceAll("(?m)^ *(-----BEGIN [A-Z0-9 ]+-----)", "$1\n");
        List<PemObject> blocks = new ArrayList<>();
        PemReader reader = new PemReader(new StringReader(text));
        for (PemObject block = reader.readPemObject(); block != null; block = reader.readPemObject()) {
            if (block.getType().endsWith(kind)) {
                blocks.add(block);
            }
        }
        return blocks;
    }

    private static DrainerException unusable(Path file, String problem, String remedy) {
        return new DrainerException(ErrorCode.ACCESS_DENIED, "the TLS file " + file + " " + problem, remedy);
    }
}
