//! How much of the data may be in memory at once.

use std::fs::read_to_string;
use std::path::Path;
use std::sync::LazyLock;

/// Values take one share of the budget and leave the others to what is derived from them.
const SHARES: u64 = 4;
/// The streamed parts that fit the budget at once, each with its working room.
const PARTS_AT_ONCE: u64 = 16;
/// Values this small fit any machine, so it is not asked for its size.
const ALWAYS_FITS: u64 = 4 << 20;

/// The memory that a dataset and the work on it may take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    given: Option<u64>,
    /// The most that is taken by default, however large the machine.
    ceiling: u64,
}

impl Budget {
    pub fn new(given: Option<u64>) -> Self {
        Self { given, ceiling: u64::MAX }
    }

    /// The budget for data that are cheap to read again.
    pub fn modest(self) -> Self {
        Self { ceiling: 2_000_000_000, ..self }
    }

    fn bytes(self) -> u64 {
        static MACHINE: LazyLock<u64> = LazyLock::new(machine_memory);
        self.given.unwrap_or_else(|| self.ceiling.min(*MACHINE / 4))
    }

    /// Whether values of this size may be held.
    pub fn holds(self, bytes: u64) -> bool {
        (self.given.is_none() && bytes <= ALWAYS_FITS) || bytes <= self.bytes() / SHARES
    }

    /// The size of a part, within bounds that keep the work efficient.
    pub fn part_bytes(self, least: usize, most: usize) -> usize {
        (self.bytes() / SHARES / PARTS_AT_ONCE).clamp(least as u64, most as u64) as usize
    }

    /// The rows of a streamed part with so many columns.
    pub fn part_rows(self, columns: usize) -> usize {
        let row_bytes = size_of::<f64>() * columns.max(1);
        (self.part_bytes(0, 16 << 20) / row_bytes).clamp(256, 1 << 18)
    }
}

/// Has the allocator reuse the buffers of one part for the next. glibc hands freed memory back to
/// the system, to be faulted in again at several times the cost of filling it, until it has seen a
/// larger block freed: see `M_MMAP_THRESHOLD` in mallopt(3). The block is never touched.
pub(crate) fn encourage_buffer_reuse() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(24 << 20)));
}

/// The least of the installed memory and the process's limits. Free memory is not used: it varies,
/// and the division into parts with it.
fn machine_memory() -> u64 {
    /// Assumed where the system has no `/proc` to ask.
    const SMALL_MACHINE: u64 = 8 << 30;
    let installed = number_after("/proc/meminfo", "MemTotal:").map_or(SMALL_MACHINE, |kb| kb << 10);
    let limits = ["Max address space", "Max data size"];
    let limits = limits.iter().filter_map(|label| number_after("/proc/self/limits", label));
    limits.chain(cgroup_limits()).fold(installed, u64::min)
}

/// The limits of the process's control groups and their ancestors, in versions 1 and 2.
fn cgroup_limits() -> Vec<u64> {
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let mut limits = Vec::new();
    for line in groups.lines() {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let folders = Path::new(group.trim_start_matches('/')).ancestors();
        limits.extend(folders.filter_map(|f| number_after(Path::new(root).join(f).join(file), "")));
    }
    limits
}

fn number_after(file: impl AsRef<Path>, label: &str) -> Option<u64> {
    let text = read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
