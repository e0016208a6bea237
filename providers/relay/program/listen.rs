//! Passes each connection to a port on the machine's loopback on to the host.

use std::io::{self, Read};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::frame::{CHUNK_BYTES, Kind};
use crate::host::{Channel, Chunks, Host};
use crate::spawn;

/// After `accept` has failed, as it does while the machine is out of descriptors or memory.
const PAUSE: Duration = Duration::from_millis(100);
/// For a relay that this one replaces to let go of the port.
const BIND_ATTEMPTS: usize = 10;

/// Takes any port if `port` stays in use.
pub fn main(port: u16) -> io::Result<()> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let wanted = (0..BIND_ATTEMPTS).find_map(|_| bind(port).inspect_err(|_| thread::sleep(PAUSE)).ok());
    let listener = wanted.map_or_else(|| bind(0), Ok)?;
    let host = Host::greet(&listener.local_addr()?.port().to_be_bytes())?;
    let acceptor = host.clone();
    spawn(move || accept(&listener, &acceptor))?;
    host.serve(|channel, _, _| channel.signal(Kind::Close, &[]));
    Ok(())
}

fn accept(listener: &TcpListener, host: &Arc<Host>) {
    for (id, socket) in (0..=u32::MAX).cycle().zip(listener.incoming()) {
        let Ok(socket) = socket else {
            thread::sleep(PAUSE);
            continue;
        };
        let (channel, chunks) = host.open(id);
        if carry(socket, &channel, chunks).is_err() {
            channel.signal(Kind::Close, &[]);
        }
    }
}

fn carry(socket: TcpStream, channel: &Channel, chunks: Chunks) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let socket = Arc::new(socket);
    let (own_socket, own_channel) = (socket.clone(), channel.clone());
    spawn(move || from_host(&own_socket, &own_channel, &chunks))?;
    let channel = channel.clone();
    spawn(move || to_host(&socket, &channel))
}

fn from_host(socket: &TcpStream, channel: &Channel, chunks: &Chunks) {
    if channel.pour(chunks, socket).is_err() {
        channel.signal(Kind::Close, &[]);
    }
    _ = socket.shutdown(Shutdown::Write);
    channel.wait_until_closed();
    // Wakes the other thread.
    _ = socket.shutdown(Shutdown::Read);
}

fn to_host(mut socket: &TcpStream, channel: &Channel) {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match socket.read(&mut buffer) {
            Ok(0) => return channel.signal(Kind::End, &[]),
            Ok(count) if channel.send_chunk(Kind::Data, &buffer[..count]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return channel.signal(Kind::Close, &[]),
        }
    }
}
