use jsonwebtoken::jwk::{JwkSet, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use mcp_prompts::{Caller, Result};

/// Verifies the signature, issuer, audience and validity period of access tokens.
pub struct Verifier {
    keys: Vec<VerificationKey>,
}

struct VerificationKey {
    id: Option<String>,
    key: DecodingKey,
    validation: Validation,
}

#[derive(serde::Deserialize)]
struct Claims {
    sub: String,
    #[serde(default)]
    scope: String,
}

impl Verifier {
    pub fn new(key_set: &JwkSet, issuer: &str, audience: &str) -> Result<Self> {
        let mut keys = Vec::new();
        for jwk in key_set
            .keys
            .iter()
            .filter(|jwk| jwk.common.public_key_use != Some(PublicKeyUse::Encryption))
        {
            let key = DecodingKey::from_jwk(jwk)?;
            if key.family() == AlgorithmFamily::Hmac {
                return Err(
                    "the key set contains an HMAC secret, so any reader could sign tokens".into(),
                );
            }
            // Select the algorithms by the key's type, never by the token's `alg` header.
            let mut validation = Validation::new_for_family(key.family());
            validation.set_issuer(&[issuer]);
            validation.set_audience(&[audience]);
            // A claim is validated only if present, unless it is listed as required.
            validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
            validation.validate_nbf = true;
            keys.push(VerificationKey {
                id: jwk.common.key_id.clone(),
                key,
                validation,
            });
        }
        Ok(Self { keys })
    }

    pub fn verify_token(&self, token: &str) -> Option<Caller> {
        let id = jsonwebtoken::decode_header(token).ok()?.kid;
        let VerificationKey {
            key, validation, ..
        } = self.keys.iter().find(|key| key.id == id)?;
        let Claims { sub, scope } = jsonwebtoken::decode(token, key, validation).ok()?.claims;
        Some(Caller::new(sub).scopes(scope.split_whitespace()))
    }
}

#[cfg(test)]
mod tests {
    use jsonwebtoken::jwk::Jwk;
    use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
    use serde_json::{Value, json};

    use super::*;

    const ISSUER: &str = "https://login.example.com";
    const AUDIENCE: &str = "https://prompts.example.com/mcp";

    fn create_private_key(seed: u8) -> EncodingKey {
        const PKCS8_ED25519: &[u8] =
            b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
        EncodingKey::from_ed_der(&[PKCS8_ED25519, &[seed; 32]].concat())
    }

    fn create_verifier() -> Verifier {
        let keys = [1, 2].map(|seed| {
            let mut jwk =
                Jwk::from_encoding_key(&create_private_key(seed), Algorithm::EdDSA).unwrap();
            jwk.common.key_id = Some(seed.to_string());
            jwk
        });
        Verifier::new(&JwkSet { keys: keys.into() }, ISSUER, AUDIENCE).unwrap()
    }

    fn create_claims() -> Value {
        let expiry = get_current_timestamp() + 600;
        json!({
            "iss": ISSUER,
            "aud": [AUDIENCE],
            "exp": expiry,
            "sub": "u-17",
            "scope": "prompts prompts:admin",
        })
    }

    fn sign_token(claims: &Value, id: &str, algorithm: Algorithm, key: &EncodingKey) -> String {
        let mut header = Header::new(algorithm);
        header.kid = Some(id.into());
        jsonwebtoken::encode(&header, claims, key).unwrap()
    }

    fn create_token(claims: &Value) -> String {
        sign_token(claims, "2", Algorithm::EdDSA, &create_private_key(2))
    }

    #[test]
    fn valid_token_returns_subject_and_scopes() {
        let expected = Caller::new("u-17").scopes(["prompts", "prompts:admin"]);
        assert_eq!(
            create_verifier().verify_token(&create_token(&create_claims())),
            Some(expected)
        );
    }

    #[test]
    fn missing_or_invalid_claim_is_rejected() {
        let now = get_current_timestamp();
        for (name, invalid_value) in [
            ("iss", json!("https://other.example.com")),
            ("aud", json!("https://other.example.com/mcp")),
            ("exp", json!(now - 600)),
            ("sub", json!(17)),
        ] {
            let mut claims = create_claims();
            claims[name] = invalid_value;
            assert_eq!(
                create_verifier().verify_token(&create_token(&claims)),
                None,
                "invalid {name}"
            );
            claims.as_object_mut().unwrap().remove(name);
            assert_eq!(
                create_verifier().verify_token(&create_token(&claims)),
                None,
                "missing {name}"
            );
        }
        let mut future_claims = create_claims();
        future_claims["nbf"] = json!(now + 300);
        assert_eq!(
            create_verifier().verify_token(&create_token(&future_claims)),
            None
        );
    }

    #[test]
    fn signature_must_match_issuer_key() {
        let valid = create_token(&create_claims());
        let (signed, signature) = valid.rsplit_once('.').unwrap();
        let mut other = create_claims();
        other["sub"] = json!("u-18");
        let hmac_key = EncodingKey::from_secret(&[2; 32]).unwrap();
        for token in [
            sign_token(
                &create_claims(),
                "2",
                Algorithm::EdDSA,
                &create_private_key(3),
            ),
            sign_token(
                &create_claims(),
                "3",
                Algorithm::EdDSA,
                &create_private_key(3),
            ),
            sign_token(&create_claims(), "2", Algorithm::HS256, &hmac_key),
            format!(
                "{}.{signature}",
                create_token(&other).rsplit_once('.').unwrap().0
            ),
            format!("{signed}."),
            "not a token".into(),
        ] {
            assert_eq!(create_verifier().verify_token(&token), None, "{token}");
        }
    }
}
