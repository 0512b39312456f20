//! Authenticated encryption for state that the client stores and sends back.

use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chacha20poly1305::aead::{Aead, Generate, Key, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use sha2::{Digest, Sha256};

/// The default has a random key, which is generated on first use.
#[derive(Default)]
pub(super) struct StateCipher(OnceLock<XChaCha20Poly1305>);

impl StateCipher {
    pub fn from_secret(secret: &[u8]) -> Self {
        let hasher = Sha256::new().chain_update("mcp-prompts request state");
        let key = hasher.chain_update(secret).finalize();
        Self(XChaCha20Poly1305::new(&key).into())
    }

    fn get_cipher(&self) -> &XChaCha20Poly1305 {
        self.0
            .get_or_init(|| XChaCha20Poly1305::new(&Key::<XChaCha20Poly1305>::generate()))
    }

    /// The result can be decrypted only with the same `associated_data`.
    pub fn encrypt_state(&self, state: &[u8], associated_data: &[u8]) -> Option<String> {
        let nonce = XNonce::generate();
        let payload = Payload {
            msg: state,
            aad: associated_data,
        };
        let ciphertext = self.get_cipher().encrypt(&nonce, payload).ok()?;
        Some(URL_SAFE_NO_PAD.encode([&nonce[..], &ciphertext].concat()))
    }

    pub fn decrypt_state(&self, encrypted: &str, associated_data: &[u8]) -> Option<Vec<u8>> {
        let bytes = URL_SAFE_NO_PAD.decode(encrypted).ok()?;
        let (nonce, ciphertext) = bytes.split_at_checked(size_of::<XNonce>())?;
        let payload = Payload {
            msg: ciphertext,
            aad: associated_data,
        };
        self.get_cipher()
            .decrypt(nonce.try_into().ok()?, payload)
            .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::StateCipher;

    #[test]
    fn state_decrypts_only_with_the_same_secret_and_associated_data() {
        let encrypted = StateCipher::from_secret(b"a")
            .encrypt_state(b"state", b"x")
            .unwrap();
        let replica = StateCipher::from_secret(b"a");
        assert_eq!(replica.decrypt_state(&encrypted, b"x").unwrap(), b"state");
        assert_eq!(replica.decrypt_state(&encrypted, b"y"), None);
        assert_eq!(StateCipher::default().decrypt_state(&encrypted, b"x"), None);
    }
}
