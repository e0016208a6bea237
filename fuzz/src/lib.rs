//! Runs a fuzzer's input in a sandbox with a small budget, and crashes if the budget does not hold.
//!
//! Four things are findings: a panic, a stack overflow, a missed deadline, and memory far past the limit.

use std::alloc;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cap::Cap;
use cpu_time::ThreadTime;
use tenantbox_budget::{Budget, CountingAllocator, Interrupt, Limits, Stop};
use tenantbox_command::{CommandGuard, Descriptors, Env, OpenOptions, Process, Registry, Stream, System, program_file};
use tenantbox_fs::{self as fs, Call, Files, Mounts, Programs, Protection, Quotas, TreeChange, Volume};

const LIMITS: Limits = Limits { timeout: Duration::from_millis(25), memory_bytes: 16 << 20 };
/// In CPU time, so that a busy machine finds nothing.
const LONGEST_RUN: Duration = Duration::from_secs(1);
/// An allocation past this fails, which ends the process.
const MOST_BYTES: usize = 5 * LIMITS.memory_bytes;
/// The volume is shared between runs, so it takes no writes.
const QUOTAS: Quotas = Quotas { volume_bytes: 0, scratch_bytes: 1 << 20 };

#[global_allocator]
static ALLOCATOR: CountingAllocator<Cap<alloc::System>> = CountingAllocator(Cap::new(alloc::System, MOST_BYTES));

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| {
    let commands = [
        tenantbox_awk::COMMANDS,
        tenantbox_control::COMMANDS,
        tenantbox_diff::COMMANDS,
        tenantbox_sed::COMMANDS,
        tenantbox_shell::COMMANDS,
    ];
    Arc::new(Registry::new(commands.concat()))
});
static PROGRAMS: LazyLock<Programs> =
    LazyLock::new(|| Programs::new(REGISTRY.names().into_iter().map(|name| (name.into(), program_file(name).into()))));
static VOLUME: LazyLock<Volume> = LazyLock::new(|| Volume::in_memory().expect("a volume in memory opens"));

struct AllowAll;

impl CommandGuard for AllowAll {
    fn check(&self, _: &[Vec<u8>], _: &Files) -> Result<(), Stop> {
        Ok(())
    }

    fn check_variables(&self, _: &[Vec<u8>], _: &dyn Fn() -> Vec<Vec<u8>>) -> Result<(), Stop> {
        Ok(())
    }
}

/// Files with no guard at all are the host's own, and pass over permissions as no script can.
impl fs::Guard for AllowAll {
    fn protection(&self, _: &[u8]) -> Protection {
        Protection::Unlisted
    }

    fn block_read(&self, _: &[u8]) {}

    fn check_device_write(&self, _: &[u8]) -> fs::Result<()> {
        Ok(())
    }

    fn check_tree_change(&self, _: &[u8], _: TreeChange) -> fs::Result<()> {
        Ok(())
    }
}

/// The parts of an input, which NUL bytes divide.
pub fn fields(input: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    input.split(|&byte| byte == 0).map(<[u8]>::to_vec)
}

pub fn within_budget(work: impl FnOnce(Budget) + 'static) {
    let started = ThreadTime::now();
    let (_, stop) = tenantbox_budget::run(LIMITS, Interrupt::default(), work);
    assert_ne!(stop, Some(Stop::Panicked), "the budget caught a panic");
    assert!(started.elapsed() < LONGEST_RUN, "the deadline was missed");
}

/// Gives `work` a process in an empty `/tmp`, whose output goes nowhere.
pub fn in_sandbox(stdin: Vec<u8>, work: impl FnOnce(Process) + 'static) {
    let mut files = Files::new(&Mounts::new(&VOLUME, &PROGRAMS, QUOTAS), &Call::default(), Some(Rc::new(AllowAll)));
    files.chdir(b"/tmp").expect("every sandbox has /tmp");
    let mut env = Env::default();
    env.set("LC_ALL", "C.UTF-8");
    let descriptors = Descriptors::standard(Stream::from_bytes(stdin), Stream::null(), Stream::null());
    within_budget(move |budget| {
        work(Process { system: System::new(budget, REGISTRY.clone(), Rc::new(AllowAll)), files, env, descriptors });
    });
}

/// Runs the command `name`. The input's fields are the content of the file `f`, standard input, and the arguments.
pub fn run_command(name: &str, input: &[u8]) {
    let mut fields = fields(input);
    let (content, stdin) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
    let argv = [name.into()].into_iter().chain(fields).collect();
    in_sandbox(stdin, move |process| {
        let file = process.open(b"f", OpenOptions::WRITE).expect("/tmp is writable");
        file.write(&content).expect("an input is smaller than the quota");
        _ = process.exec(argv);
    });
}
