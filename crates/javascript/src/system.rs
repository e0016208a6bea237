//! The sandbox as one script sees it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value, json};
use tenantbox_command::fs::TreeChange;
use tenantbox_command::{Budget, Bytes, Context, Descriptors, Errno, Error, Files, Pid, Process};
use tenantbox_net::Client;

use crate::http::Http;
use crate::jobs::Jobs;
use crate::reply::{Answer, Failure, Reply, done, json};
use crate::request::Request;
use crate::zones::Zones;
use crate::{codecs, files, urls};

/// Parsed JSON takes more room than its text.
const REQUEST_GROWTH: usize = 16;

/// Shared by the script's task and its jobs, so nothing in it stays borrowed across a wait.
pub struct System {
    pub budget: Budget,
    pub process: RefCell<Process>,
    /// No descriptor below this one is free.
    pub lowest_free: Cell<i32>,
    pub zones: Zones,
    jobs: Jobs,
    http: Http,
    invocation: Value,
    _pid: Rc<Pid>,
}

impl System {
    pub fn new(context: &Context, client: &Client, bootstrap: Option<&str>) -> Rc<Self> {
        let text = String::from_utf8_lossy;
        let pid = context.process.system.pids.adopt(context.budget);
        let invocation = json!({
            "name": context.name(),
            "args": context.args.iter().map(|arg| text(arg)).collect::<Vec<_>>(),
            "env": context.env.iter().map(|(name, value)| [text(name), text(value)]).collect::<Vec<_>>(),
            "cwd": text(context.files.cwd()),
            "pid": pid.number,
            "bootstrap": bootstrap,
            "memoryBytes": context.budget.memory_left(),
        });
        Rc::new(Self {
            budget: context.budget.clone(),
            process: RefCell::new(context.process.clone()),
            lowest_free: Cell::new(0),
            jobs: Jobs::new(context.budget),
            zones: Zones::new(context.env.get("TZ")),
            http: Http::new(client),
            invocation,
            _pid: pid,
        })
    }

    /// Lets go of all that the script held, even while a child of it runs on.
    pub fn shut_down(&self) {
        self.jobs.abandon();
        self.process.borrow_mut().descriptors = Descriptors::default();
    }

    pub fn files(&self) -> Files {
        self.process.borrow().files.clone()
    }

    pub fn answer(self: &Rc<Self>, request: &[u8], payload: Bytes) -> Answer {
        self.budget.reserve(request.len().saturating_mul(REQUEST_GROWTH))?;
        let answer = self.perform(serde_json::from_slice(request).map_err(|_| Errno::Invalid)?, payload);
        // The guard stops the call and fails the operation. The script must not get to catch that failure.
        self.budget.check()?;
        answer
    }

    fn perform(self: &Rc<Self>, request: Request, payload: Bytes) -> Answer {
        let (files, budget) = (&self.files(), &self.budget);
        match request {
            Request::Invocation {} => json(&self.invocation),
            Request::Exit { status } => Err(Failure::Fatal(Error::Exit(status))),

            Request::Open(open) => json(self.open(&open)?),
            Request::Close { fd } => done(self.close(fd)),
            Request::Read { fd, length, position } => self.read(fd, length, position).map(Reply::Bytes),
            Request::ReadToEnd { fd } => self.read_to_end(fd).map(Reply::Bytes),
            Request::Write { fd, position } => done(self.write(fd, payload, position)),
            Request::Truncate { fd, size } => done(self.truncate(fd, size)),
            Request::Copy { from, to } => done(self.copy(from, to)),
            Request::Pipe {} => json(self.pipe()?),
            Request::Fstat { fd } => files::describe(self.fstat(fd)?),

            Request::Stat { path, follow: true } => files::describe(self.process.borrow().stat(path.as_bytes())?),
            Request::Stat { path, follow: false } => files::describe(files.lstat(path.as_bytes())?),
            Request::ReadDir { path } => files::list(&files.read_dir(path.as_bytes())?),
            Request::ReadLink { path } => json(String::from_utf8_lossy(&files.read_link(path.as_bytes())?)),
            Request::RealPath { path } => json(String::from_utf8_lossy(&files.realpath(path.as_bytes())?)),
            Request::Mkdir { path, mode } => done(files.mkdir(path.as_bytes(), mode)),
            Request::Rmdir { path } => done(files.rmdir(path.as_bytes())),
            Request::Unlink { path } => done(files.unlink(path.as_bytes())),
            Request::Rename { from, to } => done(files::rename(files, from.as_bytes(), to.as_bytes())),
            Request::Symlink { from, to } => done(files.symlink(from.as_bytes(), to.as_bytes())),
            Request::Link { from, to } => done(files.link(from.as_bytes(), to.as_bytes())),
            Request::Chmod { path, mode } => done(files.chmod(path.as_bytes(), mode)),
            Request::SetTimes { path, accessed, modified, follow } => {
                done(files.set_times(path.as_bytes(), files::time(accessed), files::time(modified), follow))
            }
            Request::AnnounceRemoval { path } => done(files.check_tree_change(path.as_bytes(), TreeChange::Whole)),
            Request::Chdir { path } => files::chdir(&mut self.process.borrow_mut().files, &path),
            Request::Umask { mask } => files::umask(&mut self.process.borrow_mut().files, mask),

            Request::Run(command) => self.run_child(command),
            Request::Fetch(fetch) => self.http.fetch(fetch, payload),
            Request::ReadBody { body } => self.http.read_body(body),
            Request::DropBody { body } => self.http.drop_body(body),

            Request::Start { request } => {
                let (system, outlives_script) = (self.clone(), matches!(*request, Request::Run(_)));
                self.jobs.start(outlives_script, move || system.perform(*request, payload))
            }
            Request::Wait { jobs, timeout_ms } => json(self.jobs.wait(&jobs, timeout_ms)?),
            Request::Finish { job } => self.jobs.finish(job),
            Request::Signal { job, signal } => self.jobs.signal(job, signal),
            Request::Cancel { job } => self.jobs.cancel(job),

            Request::Hash { algorithm } => codecs::hash(algorithm, &payload, budget),
            Request::Random { length } => codecs::random(length, budget),
            Request::Compress { format, level } => codecs::compress(format, level, &payload, budget),
            Request::Decompress { format } => codecs::decompress(format, &payload, budget),
            Request::ParseUrl { input, base } => urls::parse(&input, base.as_deref()),
            Request::ChangeUrl { href, part, value } => urls::change(&href, &part, &value),
            Request::ZoneAt { zone, seconds } => self.zones.describe(zone.as_deref(), seconds),
            Request::SetZone { zone } => self.zones.set_local(zone.as_deref()),
        }
    }
}
