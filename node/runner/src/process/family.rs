//! Who descends from a process, as `/proc` tells it.

use rustix::process::Pid;

/// Every process and its parent, at one moment.
pub(crate) struct Family(Vec<(Pid, Pid)>);

impl Family {
    pub(crate) fn now() -> Self {
        let link = |entry: std::fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            // "PID (NAME) STATE PARENT ...", where a process may give itself any bytes as its name.
            let stat = std::fs::read(entry.path().join("stat")).ok()?;
            let after_name = str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?).ok()?;
            Some((pid, Pid::from_raw(after_name.split_whitespace().nth(1)?.parse().ok()?)?))
        };
        Self(std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(link).collect())
    }

    pub(crate) fn children(&self, of: Pid) -> impl Iterator<Item = Pid> {
        self.0.iter().filter(move |(_, parent)| *parent == of).map(|(child, _)| *child)
    }

    pub(crate) fn descendants(&self, of: Pid) -> Vec<Pid> {
        let (mut found, mut visited): (Vec<_>, _) = (self.children(of).collect(), 0);
        while let Some(&next) = found.get(visited) {
            found.extend(self.children(next).filter(|child| *child != of));
            visited += 1;
        }
        found
    }
}
