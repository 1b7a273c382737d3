//! Signs an extension, so that DuckDB loads it with unsigned ones turned off.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rsa::PrivateKey;
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs1v15::SigningKey;
use rsa::pkcs8::{DecodePrivateKey, EncodePublicKey, LineEnding};
use rsa::signature::{Keypair, SignatureEncoding, Signer};
use rsa::traits::PublicKeyParts;
use sha2::{Digest, Sha256};

pub(super) const SIGNATURE_BYTES: usize = 256;

const ADVICE: &str = "make one with `openssl genrsa -out new-key.pem 2048`";

/// A private key. No message shows it, nor the name of its file, since that may be the key given by mistake.
pub struct ExtensionKey(SigningKey<Sha256>);

impl ExtensionKey {
    pub fn read(path: &Path) -> Result<Self> {
        const MOST_BYTES: u64 = 1 << 16;
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|why| anyhow!("cannot read the file that --sign names ({why}); it takes a private key in PEM"))?;
        let text = String::from_utf8_lossy(&bytes);
        // A file may also hold certificates, the public key or a description.
        let block = |label: &str| {
            let (start, end) = (text.find(&format!("-----BEGIN {label}-----"))?, format!("-----END {label}-----"));
            Some(&text[start..start + text[start..].find(&end)? + end.len()])
        };
        let pem = block("PRIVATE KEY").or(block("RSA PRIVATE KEY")).unwrap_or(&text);
        let key = match PrivateKey::from_pkcs8_pem(pem).or_else(|_| PrivateKey::from_pkcs1_pem(pem)) {
            Ok(key) => key,
            Err(_) if pem.contains("ENCRYPTED") => {
                bail!("the key for --sign has a passphrase; pass it as `--sign <(openssl pkey -in key.pem)`")
            }
            Err(_) if pem.contains("PUBLIC KEY") => bail!("the key for --sign is a public key; pass the private one"),
            Err(_) => bail!("the key for --sign is not an RSA private key in PEM; {ADVICE}"),
        };
        let bits = key.n().bit_width();
        ensure!(bits == 2048, "the key for --sign has {bits} bits, and DuckDB takes only 2048; {ADVICE}");
        Ok(Self(SigningKey::new(key)))
    }

    /// The public key on one line.
    pub(super) fn public(&self) -> Result<String> {
        let pem = self.0.verifying_key().to_public_key_pem(LineEnding::LF)?;
        Ok(pem.lines().filter(|line| !line.starts_with('-')).collect())
    }

    /// What is signed is the digests of each mebibyte before the signature's room.
    pub(super) fn signed(&self, mut extension: Vec<u8>) -> Result<Vec<u8>> {
        extension.truncate(extension.len() - SIGNATURE_BYTES);
        let digests: Vec<u8> = extension.chunks(1 << 20).flat_map(Sha256::digest).collect();
        extension.extend(self.0.try_sign(&digests).context("cannot sign the extension")?.to_vec());
        Ok(extension)
    }
}
