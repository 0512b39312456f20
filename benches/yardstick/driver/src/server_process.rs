//! A server process and the pipes or loopback connections to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use memchr::memmem;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::workload::Workload;

/// The placeholder for a request's ID. Every ID has ten digits, so an encoded request is reused
/// with the same `Content-Length`.
const FIRST_ID: u64 = 1_000_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    Stdio,
    Http,
}

struct Channel {
    reader: BufReader<Box<dyn Read>>,
    writer: Box<dyn Write>,
}

pub struct Request {
    bytes: Vec<u8>,
    id_offset: usize,
}

pub struct ServerProcess {
    child: Child,
    address: Option<String>,
    channels: Vec<Channel>,
    next_id: u64,
    buffer: Vec<u8>,
}

fn format_error(error: impl ToString) -> String {
    error.to_string()
}

fn create_channel(reader: impl Read + 'static, writer: impl Write + 'static) -> Channel {
    Channel {
        reader: BufReader::with_capacity(1 << 18, Box::new(reader)),
        writer: Box::new(writer),
    }
}

fn connect_with_retry(address: &str) -> Result<Channel, String> {
    for _ in 0..1000 {
        if let Ok(stream) = TcpStream::connect(address) {
            stream.set_nodelay(true).map_err(format_error)?;
            stream
                .set_read_timeout(Some(Duration::from_secs(10)))
                .map_err(format_error)?;
            return Ok(create_channel(
                stream.try_clone().map_err(format_error)?,
                stream,
            ));
        }
        thread::sleep(Duration::from_millis(10));
    }
    Err(format!("connection to {address} failed for 10 s"))
}

fn read_line(reader: &mut impl BufRead, buffer: &mut Vec<u8>) -> Result<usize, String> {
    match reader.read_until(b'\n', buffer).map_err(format_error)? {
        0 => Err("the server closed the connection".into()),
        length => Ok(length),
    }
}

fn read_http_body(reader: &mut impl BufRead, body: &mut Vec<u8>) -> Result<(), String> {
    let mut head = Vec::with_capacity(256);
    while read_line(reader, &mut head)? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut response = httparse::Response::new(&mut headers);
    response.parse(&head).map_err(format_error)?;
    let length = response
        .headers
        .iter()
        .find(|header| header.name.eq_ignore_ascii_case("content-length"));
    if let Some(length) = length {
        let length = String::from_utf8_lossy(length.value)
            .parse()
            .map_err(format_error)?;
        return reader
            .take(length)
            .read_to_end(body)
            .map(drop)
            .map_err(format_error);
    }
    loop {
        head.clear();
        read_line(reader, &mut head)?;
        let size =
            u64::from_str_radix(String::from_utf8_lossy(&head).trim(), 16).map_err(format_error)?;
        reader.take(size).read_to_end(body).map_err(format_error)?;
        read_line(reader, &mut head)?;
        if size == 0 {
            return Ok(());
        }
    }
}

impl ServerProcess {
    pub fn start_server(
        command: &str,
        transport: Transport,
        connection_count: usize,
    ) -> Result<Self, String> {
        let mut words = command.split_whitespace();
        let mut command = Command::new(words.next().ok_or("the server command is empty")?);
        command
            .args(words)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut address = None;
        if transport == Transport::Http {
            let free_address = TcpListener::bind("127.0.0.1:0")
                .and_then(|listener| listener.local_addr())
                .map_err(format_error)?;
            command.args(["--http", address.insert(free_address.to_string())]);
        }
        let child = command.spawn().map_err(format_error)?;
        let mut server = Self {
            child,
            address,
            channels: Vec::new(),
            next_id: FIRST_ID,
            buffer: Vec::new(),
        };
        server.channels = match &server.address {
            Some(address) => (0..connection_count)
                .map(|_| connect_with_retry(address))
                .collect::<Result<_, _>>()?,
            None => vec![create_channel(
                server.child.stdout.take().unwrap(),
                server.child.stdin.take().unwrap(),
            )],
        };
        Ok(server)
    }

    pub fn perform_handshake(&mut self) -> Result<(), String> {
        let initialize = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "yardstick", "version": "1"},
        }});
        self.channels[0]
            .writer
            .write_all(format!("{initialize}\n").as_bytes())
            .map_err(format_error)?;
        self.receive_response(0)?;
        let initialized = b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n";
        self.channels[0]
            .writer
            .write_all(initialized)
            .map_err(format_error)?;
        thread::sleep(Duration::from_millis(20));
        Ok(())
    }

    /// Encodes each of `workload.calls`.
    pub fn encode_requests(&self, workload: &Workload) -> Vec<Request> {
        let calls = workload.calls.iter();
        calls
            .map(|call| self.encode_request(workload, call.params.clone()))
            .collect()
    }

    fn encode_request(&self, workload: &Workload, mut params: Value) -> Request {
        let method = workload.method;
        let name_header = params["name"]
            .as_str()
            .map(|name| format!("Mcp-Name: {name}\r\n"))
            .unwrap_or_default();
        if let Some(meta) = workload.client.build_meta() {
            params["_meta"] = meta;
        }
        let body = json!({"jsonrpc": "2.0", "id": FIRST_ID, "method": method, "params": params})
            .to_string();
        let bytes = match &self.address {
            None => body + "\n",
            Some(address) => format!(
                "POST /mcp HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\n\
                 Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2026-07-28\r\n\
                 Mcp-Method: {method}\r\n{name_header}Content-Length: {}\r\n\r\n{body}",
                body.len()
            ),
        };
        Request {
            id_offset: bytes.find(&FIRST_ID.to_string()).unwrap(),
            bytes: bytes.into_bytes(),
        }
    }

    fn send_requests(
        &mut self,
        channel: usize,
        requests: &[Request],
        count: usize,
    ) -> Result<(), String> {
        self.buffer.clear();
        for _ in 0..count {
            self.next_id += 1;
            let request = &requests[self.next_id as usize % requests.len()];
            self.buffer
                .extend_from_slice(&request.bytes[..request.id_offset]);
            write!(self.buffer, "{}", self.next_id).map_err(format_error)?;
            self.buffer
                .extend_from_slice(&request.bytes[request.id_offset + 10..]);
        }
        self.channels[channel]
            .writer
            .write_all(&self.buffer)
            .map_err(format_error)
    }

    fn receive_response(&mut self, channel: usize) -> Result<(), String> {
        self.buffer.clear();
        let reader = &mut self.channels[channel].reader;
        match self.address {
            None => read_line(reader, &mut self.buffer).map(drop),
            Some(_) => read_http_body(reader, &mut self.buffer),
        }
    }

    /// Sends `request` and parses the response, which is a JSON body or an event stream.
    pub fn call_once(&mut self, request: &Request) -> Result<Value, String> {
        self.send_requests(0, std::slice::from_ref(request), 1)?;
        self.receive_response(0)?;
        let start =
            memchr::memchr(b'{', &self.buffer).ok_or("the response contains no JSON object")?;
        serde_json::from_slice(&self.buffer[start..]).map_err(format_error)
    }

    /// Sends `workload.concurrency` requests, and checks each response for `workload.marker`.
    pub fn call_concurrently(
        &mut self,
        requests: &[Request],
        workload: &Workload,
    ) -> Result<(), String> {
        let requests_per_channel = workload.concurrency / self.channels.len();
        for channel in 0..self.channels.len() {
            self.send_requests(channel, requests, requests_per_channel)?;
        }
        for response_index in 0..workload.concurrency {
            self.receive_response(response_index / requests_per_channel)?;
            if memmem::rfind(&self.buffer, workload.marker.as_bytes()).is_none() {
                return Err(format!(
                    "unexpected response: {:.200}",
                    String::from_utf8_lossy(&self.buffer)
                ));
            }
        }
        Ok(())
    }

    /// Returns the user and system time of all threads of the server, also those that have ended.
    pub fn read_cpu_seconds(&self) -> f64 {
        let clock = clock_getcpuclockid(Pid::from_raw(self.child.id() as i32));
        let time = clock.and_then(|clock| clock.now());
        Duration::from(time.expect("the server process exists")).as_secs_f64()
    }

    pub fn read_peak_mib(&self) -> f64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak.and_then(|kib| kib.trim().trim_end_matches(" kB").parse::<f64>().ok())
            .unwrap_or(0.0)
            / 1024.0
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
