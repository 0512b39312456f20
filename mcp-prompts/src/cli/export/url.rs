//! Validates `--url` against the rules of the Agent Plugins specification.

use std::net::IpAddr;

const SYNTAX_RULE: &str = "must have the form https://HOST[:PORT][/PATH]";

/// Returns the rule that `url` violates.
pub(super) fn validate_url(url: &str) -> Result<(), &'static str> {
    let (scheme, remainder) = url.split_once("://").ok_or(SYNTAX_RULE)?;
    let (authority, _) = remainder.split_once('/').unwrap_or((remainder, ""));
    if authority.contains('@') || url.contains(['?', '#']) {
        return Err(
            "must not contain a user name, a password, a query or a fragment, because a plugin \
             cannot keep a secret",
        );
    }
    // This excludes `$` and braces, because some hosts expand environment variables in a URL.
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/@[]%+,=".contains(&byte);
    if !url.bytes().all(is_allowed) {
        return Err("must percent-encode characters other than letters, digits and -._~:/@+,=");
    }
    let host = parse_host(authority).ok_or(SYNTAX_RULE)?;
    let is_loopback = host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback());
    match scheme {
        "https" => Ok(()),
        "http" if is_loopback => Ok(()),
        "http" => Err("must use https, unless the host is localhost or a loopback address"),
        _ => Err(SYNTAX_RULE),
    }
}

/// Returns the host of `HOST[:PORT]`, without the brackets of an IPv6 address.
fn parse_host(authority: &str) -> Option<&str> {
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => {
            port.parse::<u16>().ok().map(|_| host)?
        }
        _ => authority,
    };
    if let Some(address) = host.strip_prefix('[') {
        let address = address.strip_suffix(']')?;
        return address.parse::<std::net::Ipv6Addr>().ok().map(|_| address);
    }
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    (!host.is_empty() && host.bytes().all(is_allowed)).then_some(host)
}
