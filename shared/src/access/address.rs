//! Which address a request counts against.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use http::request::Parts;
use ipnet::IpNet;

use crate::PeerAddress;

pub fn of(request: &Parts, proxies: &[IpNet]) -> Option<IpAddr> {
    let lines = request.headers.get_all("x-forwarded-for").iter();
    let hops = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b','));
    Some(network(client(request.extensions.get::<PeerAddress>()?.0, hops, proxies)))
}

/// Each proxy appends the address it saw, so an entry is only as good as the one to its right.
fn client<'a>(peer: IpAddr, hops: impl DoubleEndedIterator<Item = &'a [u8]>, proxies: &[IpNet]) -> IpAddr {
    let mut hops = hops.rev().map_while(|hop| {
        let hop = str::from_utf8(hop).ok()?.trim();
        hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok()
    });
    let mut address = peer.to_canonical();
    while proxies.iter().any(|proxy| proxy.contains(&address))
        && let Some(hop) = hops.next()
    {
        address = hop.to_canonical();
    }
    address
}

/// One IPv6 subscriber has a whole /64.
fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(peer: &str, forwarded: &str) -> String {
        let hops = forwarded.split(',').map(str::as_bytes);
        network(client(peer.parse().unwrap(), hops, &["10.0.0.0/8".parse().unwrap()])).to_string()
    }

    #[test]
    fn only_trusted_proxies_are_believed() {
        assert_eq!(counted("192.0.2.1", "198.51.100.7"), "192.0.2.1");
        assert_eq!(counted("10.0.0.1", "203.0.113.9, 198.51.100.7:4000, 10.0.0.2"), "198.51.100.7");
        assert_eq!(counted("::ffff:10.0.0.1", "203.0.113.9, nonsense"), "10.0.0.1");
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address() {
        assert_eq!(counted("2001:db8:0:1:a:b:c:d", ""), "2001:db8:0:1::");
    }
}
