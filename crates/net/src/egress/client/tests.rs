//! The client with an injected resolver. Every answer is a spelling of the test's own server, so that even a broken
//! check could reach nothing else.
#![expect(clippy::disallowed_types, reason = "the tests run a server on the loopback address")]

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use tenantbox_command::budget::{self, Interrupt};

use std::net::Ipv4Addr;

use super::*;
use crate::egress::policy::tests::policy;

/// No DNS query can carry a label of over 63 bytes, so there would be none even if the system's resolver were asked.
const NAME: &str = "a-label-that-is-longer-than-the-sixty-three-bytes-that-dns-has-room-for.test";

#[derive(Default)]
struct Witness {
    events: RefCell<Vec<String>>,
    cannot_record: bool,
}

impl Overseer for Witness {
    fn contains_secret(&self, _: &[u8]) -> bool {
        false
    }

    fn record(&self, method: &str, _: &str) -> command::Result<()> {
        self.events.borrow_mut().push(method.into());
        if self.cannot_record { Err(command::Error::failed("no audit")) } else { Ok(()) }
    }

    fn block(&self, refusal: Refusal) -> Stop {
        self.events.borrow_mut().push(format!("{refusal:?}"));
        Stop::Blocked
    }

    fn credential_scrubber(&self) -> Box<dyn Scrubber> {
        unreachable!("no test here has credentials")
    }
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn assert_untouched(listener: &TcpListener) {
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

/// The status or the failure, after what the overseer was told.
fn get(policy: Policy, witness: Witness, port: u16, resolver: Resolver) -> Vec<String> {
    let limits = budget::Limits { timeout: Duration::from_secs(30), memory_bytes: 1 << 30 };
    let (events, _) = budget::run(limits, Interrupt::default(), move |budget: Budget| {
        let witness = Rc::new(witness);
        let client = Client { resolver, ..Client::new(Arc::new(policy), witness.clone(), &budget) };
        let outcome = client.send(&Request::new(format!("http://{NAME}:{port}/").parse().unwrap()));
        let mut events = witness.events.take();
        events.push(outcome.map_or_else(|failure| failure.to_string(), |response| response.status.to_string()));
        events
    });
    events.unwrap()
}

fn loopback(_: &str) -> io::Result<Vec<IpAddr>> {
    Ok(vec![Ipv4Addr::LOCALHOST.into()])
}

#[test]
fn a_name_that_resolves_to_loopback_is_refused_before_any_connection() {
    let mapped: Resolver = |_| Ok(vec![Ipv4Addr::LOCALHOST.to_ipv6_mapped().into()]);
    for resolver in [loopback, mapped] {
        let (listener, port) = listen();
        let events = get(policy(&[&format!("{NAME}:{port}")]), Witness::default(), port, resolver);
        assert!(events[1].contains("resolves to a private or special address"), "{events:?}");
        assert_untouched(&listener);
    }
}

#[test]
fn the_connection_goes_to_the_address_that_was_checked() {
    static LOOKUPS: AtomicUsize = AtomicUsize::new(0);
    let answers_once: Resolver =
        |name| if LOOKUPS.fetch_add(1, Ordering::SeqCst) == 0 { loopback(name) } else { Ok(Vec::new()) };
    let (listener, port) = listen();
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let head: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        head
    });
    let policy = Policy { allows_private_addresses: true, ..policy(&[&format!("{NAME}:{port}")]) };
    assert_eq!(get(policy, Witness::default(), port, answers_once), ["GET", "204"]);
    assert!(server.join().unwrap().contains(&format!("Host: {NAME}:{port}")));
    assert_eq!(LOOKUPS.load(Ordering::SeqCst), 1);
}

#[test]
fn nothing_is_looked_up_for_a_request_that_is_refused_or_unrecorded() {
    static LOOKUPS: AtomicUsize = AtomicUsize::new(0);
    let counting: Resolver = |name| {
        LOOKUPS.fetch_add(1, Ordering::SeqCst);
        loopback(name)
    };
    let (listener, port) = listen();
    assert!(get(policy(&["other.test"]), Witness::default(), port, counting)[0].contains("not an allowed host"));
    let policy = Policy { allows_private_addresses: true, ..policy(&[&format!("{NAME}:{port}")]) };
    assert_eq!(get(policy, Witness { cannot_record: true, ..Witness::default() }, port, counting), ["GET", "no audit"]);
    assert_eq!(LOOKUPS.load(Ordering::SeqCst), 0);
    assert_untouched(&listener);
}

#[test]
fn a_name_with_no_address_is_a_failure_and_not_a_block() {
    let (_listener, port) = listen();
    let events = get(policy(&[&format!("{NAME}:{port}")]), Witness::default(), port, |_| Ok(Vec::new()));
    assert_eq!(events, ["GET", "the host's name does not resolve"]);
}
