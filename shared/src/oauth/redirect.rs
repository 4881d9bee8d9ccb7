//! Where a code may be sent.

use url::Url;

use crate::text;

const MOST_URIS: usize = 10;
const URI_CHARS: usize = 512;

/// Schemes that run or load something in the browser itself, or that are not private to an app.
const REFUSED_SCHEMES: &[&str] = &[
    "about",
    "blob",
    "data",
    "file",
    "filesystem",
    "ftp",
    "intent",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

/// Accepts https, http on loopback, and an app's own scheme.
pub fn parse(uri: &str) -> Result<Url, String> {
    let refuse = |cause| format!("The redirect URI {:?} {cause}.", text::excerpt(uri, 100));
    let url = Url::parse(uri).map_err(|_| refuse("is not an absolute URL"))?;
    if uri.len() > URI_CHARS {
        Err(refuse("is too long"))
    } else if url.fragment().is_some() || !url.username().is_empty() || url.password().is_some() {
        Err(refuse("may have neither a fragment nor a user name"))
    } else if REFUSED_SCHEMES.contains(&url.scheme()) || (url.scheme() == "http" && !is_loopback(&url)) {
        Err(refuse("must use https, http on loopback, or an app's own scheme"))
    } else {
        Ok(url)
    }
}

pub fn check_all(uris: &[String]) -> Result<(), String> {
    if !(1..=MOST_URIS).contains(&uris.len()) {
        return Err(format!("A client needs from 1 to {MOST_URIS} redirect URIs."));
    }
    uris.iter().try_for_each(|uri| parse(uri).map(drop))
}

/// Exact, but for the port on loopback, which a native app learns only when it starts (RFC 8252).
pub fn matches(registered: &str, given: &str) -> bool {
    let portless = |uri| {
        let mut url = parse(uri).ok().filter(is_loopback)?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == given || portless(registered).is_some_and(|url| Some(url) == portless(given))
}

pub fn is_loopback(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lookalikes_of_loopback_are_refused() {
        for uri in [
            "http://localhost.example/",
            "http://localhost@example.com/",
            "http://127.0.0.1.example/",
            " JavaScript:x",
        ] {
            assert!(parse(uri).is_err(), "{uri}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_port_of_a_loopback_uri_may_differ(
            ports in any::<(u16, u16)>(),
            hosts in [0..4_usize, 0..4],
            paths in ["/[ab]{0,2}(\\?[ab])?", "/[ab]{0,2}(\\?[ab])?"],
        ) {
            let bases = ["http://localhost", "http://127.0.0.1", "http://[::1]", "https://app.example"];
            let registered = format!("{}:{}{}", bases[hosts[0]], ports.0, paths[0]);
            let given = format!("{}:{}{}", bases[hosts[1]], ports.1, paths[1]);
            let expected = hosts[0] == hosts[1] && paths[0] == paths[1] && (hosts[0] < 3 || ports.0 == ports.1);
            prop_assert_eq!(matches(&registered, &given), expected);
        }
    }
}
