//! A small ext4 file system on a loop device, which can be filled up or lose its power.

use std::{
    fs::File,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    process::Command,
};

use agents_harness::{eventually, system};

/// Mounted until it is dropped, so declare it before whatever runs on it.
pub(crate) struct Volume {
    image: PathBuf,
    mount_point: PathBuf,
}

impl Volume {
    pub(crate) fn at(mount_point: PathBuf) -> Self {
        let volume = Self { image: mount_point.with_extension("img"), mount_point };
        std::fs::create_dir_all(&volume.mount_point).unwrap();
        File::create(&volume.image).unwrap().set_len(32 << 20).unwrap();
        let eager = "lazy_itable_init=0,lazy_journal_init=0";
        system(&["mkfs.ext4", "-q", "-b", "4096", "-m", "0", "-E", eager, text(&volume.image)]);
        volume.mount();
        volume
    }

    /// Takes all the room that is left.
    pub(crate) fn fill(&self) {
        let mut ballast = File::options().create(true).append(true).open(self.ballast()).unwrap();
        // ext4 gives back what it had reserved once the data is written out.
        for chunk in [1 << 20, 4096, 4096] {
            let full =
                std::iter::repeat_with(|| ballast.write_all(&vec![1; chunk])).find_map(Result::err);
            assert_eq!(full.unwrap().kind(), ErrorKind::StorageFull);
            rustix::fs::syncfs(&ballast).unwrap();
        }
    }

    pub(crate) fn free(&self) {
        std::fs::remove_file(self.ballast()).unwrap();
        rustix::fs::syncfs(File::open(&self.mount_point).unwrap()).unwrap();
    }

    /// What the device holds at this moment, which lacks all that is only in the kernel's cache.
    pub(crate) fn snapshot(&self) -> Vec<u8> {
        std::fs::write(self.unsynced(), "never synced").unwrap();
        eventually("the device is at rest", || {
            let image = std::fs::read(&self.image).unwrap();
            (image == std::fs::read(&self.image).unwrap()).then_some(image)
        })
    }

    /// Mounts a snapshot in the volume's place, as after the power came back. Nothing may be using it.
    pub(crate) fn boot_from(&self, snapshot: &[u8]) {
        system(&["umount", "--lazy", text(&self.mount_point)]);
        std::fs::remove_file(&self.image).unwrap();
        std::fs::write(&self.image, snapshot).unwrap();
        self.mount();
        let survived = std::fs::read(self.unsynced()).is_ok_and(|content| !content.is_empty());
        assert!(!survived, "this was no power cut: a write that nobody synced has survived it");
    }

    /// With a journal that commits only when asked, so that luck cannot stand in for a sync.
    fn mount(&self) {
        let options = "loop,commit=600,noauto_da_alloc";
        system(&["mount", "-o", options, text(&self.image), text(&self.mount_point)]);
    }

    fn ballast(&self) -> PathBuf {
        self.mount_point.join("ballast")
    }

    fn unsynced(&self) -> PathBuf {
        self.mount_point.join("unsynced")
    }
}

impl Drop for Volume {
    fn drop(&mut self) {
        // The loop device goes with the mount.
        let _ = Command::new("umount").arg("--lazy").arg(&self.mount_point).output();
    }
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}
