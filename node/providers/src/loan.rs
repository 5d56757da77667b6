//! Lends a user's login file to a job, and keeps the two copies alike.
//!
//! Refreshing a login spends its token, so a copy that fell behind would be logged out, be it the job's
//! or the user's. A mount would not do: agents replace the file by renaming another over it.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};

use crate::{Launch, session::Tree};

/// Bytes of a login file.
const LONGEST: u64 = 1 << 20;

/// Settles once more when it is dropped, which should be after the agent has ended.
pub struct Loan {
    original: PathBuf,
    field: Option<&'static str>,
    home: Tree,
    /// The job's copy, within `home`.
    copy: PathBuf,
    /// What both held when they were last alike.
    agreed: Vec<u8>,
}

impl Loan {
    /// Copies the login, if `launch` has one, into `folder` within `home`. The job controls all of `home`.
    pub fn open(launch: &Launch, home: PathBuf, folder: &Path) -> io::Result<Option<Self>> {
        let Some(file) = &launch.login_file else { return Ok(None) };
        let copy = folder.join(&launch.login_folder).join(file.file_name().unwrap_or_default());
        let (original, home) = (file.canonicalize()?, Tree::new(home, false));
        let (field, whole) = (launch.login_field, read(File::open(&original)?)?);
        let agreed = only(field, whole);
        home.write(&copy, &agreed)?;
        Ok(Some(Self { original, field, home, copy, agreed }))
    }

    /// Passes on a change on either side. The user's goes first, and a logout is never undone.
    pub fn settle(&mut self) -> io::Result<()> {
        let whole = read(File::open(&self.original)?)?;
        let users = only(self.field, whole.clone());
        if users != self.agreed {
            if self.is_whole(&users) {
                self.home.write(&self.copy, &users)?;
                self.agreed = users;
            }
        } else if let Some(jobs) =
            self.home.file(&self.copy)?.map(read).transpose()?.map(|it| only(self.field, it))
            && jobs != self.agreed
            && self.is_whole(&jobs)
        {
            let mut file =
                tempfile::NamedTempFile::new_in(self.original.parent().unwrap_or(Path::new("/")))?;
            file.write_all(&put_back(self.field, &jobs, &whole)?)
                .and_then(|()| file.as_file().sync_all())?;
            file.persist(&self.original)?;
            self.agreed = jobs;
        }
        Ok(())
    }

    /// Some agents write in place, and may be halfway. One that was refused may leave an empty object.
    fn is_whole(&self, content: &[u8]) -> bool {
        let is_object = |bytes| {
            serde_json::from_slice(bytes)
                .is_ok_and(|it: Value| it.as_object().is_some_and(|it| !it.is_empty()))
        };
        is_object(content) || !content.is_empty() && !is_object(&self.agreed)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // A lasting failure has been reported by the calls before.
        let _ = self.settle();
    }
}

/// A login file with nothing but `field`, or empty if it lacks that.
fn only(field: Option<&str>, file: Vec<u8>) -> Vec<u8> {
    let Some(field) = field else { return file };
    let login = serde_json::from_slice(&file).ok().and_then(|it: Value| it.get(field).cloned());
    login.map(|login| json!({ field: login }).to_string().into()).unwrap_or_default()
}

fn put_back(field: Option<&str>, lent: &[u8], whole: &[u8]) -> io::Result<Vec<u8>> {
    if field.is_none() {
        return Ok(lent.into());
    }
    let mut whole: Map<_, _> = serde_json::from_slice(whole)?;
    whole.append(&mut serde_json::from_slice(lent)?);
    Ok(serde_json::to_vec(&whole)?)
}

fn read(file: File) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    match file.take(LONGEST).read_to_end(&mut content)? as u64 {
        LONGEST => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(content),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Installed, Settings};

    #[test]
    fn a_refresh_on_either_side_reaches_the_other_and_nothing_else_does() {
        let dir = tempfile::tempdir().unwrap();
        let [users, jobs, secret] =
            ["token", "job/.agent/token", "secret"].map(|it| dir.path().join(it));
        let token = |number: u32| format!("{{\"token\":{number}}}");
        let both = || [&users, &jobs].map(|file| fs::read_to_string(file).unwrap());
        fs::write(&users, token(1)).unwrap();
        let settings = Settings {
            command: Some("/bin/sh".into()),
            login_file: Some("token".into()),
            ..Settings::default()
        };
        let launch = Installed::find("own", &settings, dir.path(), "".as_ref())
            .unwrap()
            .launch(None)
            .unwrap();
        let mut loan =
            Loan::open(&launch, dir.path().join("job"), ".agent".as_ref()).unwrap().unwrap();

        for (file, number) in [(&jobs, 2), (&users, 3)] {
            fs::write(file, token(number)).unwrap();
            loan.settle().unwrap();
            assert_eq!(both(), [token(number), token(number)]);
        }
        for unfinished in ["", "{\"tok", "{}"] {
            fs::write(&jobs, unfinished).unwrap();
            loan.settle().unwrap();
            assert_eq!(both()[0], token(3));
        }
        fs::write(&secret, token(4)).and_then(|()| fs::remove_file(&jobs)).unwrap();
        std::os::unix::fs::symlink(&secret, &jobs).unwrap();
        loan.settle().unwrap();
        assert_eq!(both()[0], token(3));

        drop(loan);
        let shared = |own: u32, other: u32| json!({ "other": other, "token": own }).to_string();
        fs::write(&users, shared(3, 1)).and_then(|()| fs::remove_file(&jobs)).unwrap();
        let narrow = Launch { login_field: Some("token"), ..launch };
        loan = Loan::open(&narrow, dir.path().join("job"), ".agent".as_ref()).unwrap().unwrap();
        assert_eq!(both()[1], token(3));
        fs::write(&jobs, shared(4, 2)).unwrap();
        loan.settle().unwrap();
        assert_eq!(both()[0], shared(4, 1));

        fs::remove_file(&users).and_then(|()| fs::remove_file(&jobs)).unwrap();
        fs::write(&jobs, token(5)).unwrap();
        drop(loan);
        assert!(!users.exists());
    }
}
