//! A desktop for one test: an X server, a window manager and a bus that can start no service.

mod accessible;
mod driver;
mod panel;
mod process;
mod window;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use agents_harness::{Machine, World, eventually};
use serde::de::DeserializeOwned;
use zbus::{Connection, Type, as_variant, block_on, connection::Builder};

pub(crate) use self::{driver::Driver, panel::Panel, process::Process, window::Window};

const APP: &str = env!("CARGO_BIN_EXE_agents-desktop");

pub(crate) fn world() -> World {
    let [agents, relay] = ["agents", "agents-relay"].map(|it| Path::new(APP).with_file_name(it));
    assert!(agents.exists() && relay.exists(), "run `cargo build` first");
    World::new(&agents, &relay)
}

pub(crate) struct Desktop {
    /// The machine's variables, and the desktop's.
    env: BTreeMap<OsString, OsString>,
    address: String,
    bus: Connection,
    opened: PathBuf,
    services: Vec<Process>,
}

impl Desktop {
    pub(crate) fn of(machine: &Machine) -> Self {
        let dir = machine.user_home.join("desktop");
        fs::create_dir(&dir).unwrap();
        let address = format!("unix:path={}", dir.join("bus").display());
        let bus_daemon = start_bus(&dir, &address);
        let mut desktop = Self {
            env: (machine.command(&[]).get_envs())
                .filter_map(|(name, value)| Some((name.into(), value?.into())))
                .collect(),
            bus: block_on(Builder::address(address.as_str()).build()).unwrap(),
            address,
            opened: dir.join("opened"),
            services: vec![bus_daemon],
        };

        let opener = dir.join("xdg-open");
        fs::write(&opener, format!("#!/bin/sh\necho \"$*\" >> {:?}\n", desktop.opened)).unwrap();
        fs::set_permissions(opener, fs::Permissions::from_mode(0o755)).unwrap();

        let screen = ["-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset"];
        let mut server = Process::start_quietly(desktop.command("Xvfb").args(screen));
        let variables = [
            ("DISPLAY", format!(":{}", server.line())),
            ("DBUS_SESSION_BUS_ADDRESS", desktop.address.clone()),
            ("AT_SPI_BUS_ADDRESS", desktop.address.clone()),
            ("PATH", format!("{}:/usr/bin:/bin", dir.display())),
            ("XDG_RUNTIME_DIR", dir.display().to_string()),
            ("GSETTINGS_BACKEND", "memory".into()),
            // There is no graphics card, and emulating one is slow.
            ("WEBKIT_DISABLE_COMPOSITING_MODE", "1".into()),
            ("LANG", "C.UTF-8".into()),
        ];
        desktop.env.extend(variables.map(|(name, value)| (name.into(), value.into())));

        let mut manager =
            Process::start_quietly(desktop.command("openbox").args(["--startup", "echo"]));
        manager.line();
        let registry = Process::start(&mut desktop.command("/usr/libexec/at-spi2-registryd"));
        desktop.services.extend([server, manager, registry]);
        eventually("the registry answers", || accessible::windows(&desktop.bus));
        desktop
    }

    pub(crate) fn launch(&self, args: &[&str]) -> Process {
        Process::start(self.command(APP).args(args))
    }

    /// The app's main window, once it is there.
    #[track_caller]
    pub(crate) fn console(&self) -> Window<'_> {
        self.window("agents")
    }

    #[track_caller]
    pub(crate) fn window(&self, title: &str) -> Window<'_> {
        eventually(&format!("there is a window {title:?}"), || Window::find(self, title))
    }

    pub(crate) fn has_window(&self, title: &str) -> bool {
        Window::find(self, title).is_some()
    }

    /// What has been given to `xdg-open`.
    pub(crate) fn opened(&self) -> Vec<String> {
        fs::read_to_string(&self.opened).unwrap_or_default().lines().map(String::from).collect()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    #[track_caller]
    fn run(&self, program: &str, args: &[&str]) -> String {
        let output = self.command(program).args(args).stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "{program} {args:?} failed");
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // The last to start is the first to end.
        while self.services.pop().is_some() {}
    }
}

fn start_bus(dir: &Path, address: &str) -> Process {
    let settings = format!(
        "<busconfig><listen>{address}</listen><policy context='default'><allow own='*'/>\
         <allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>"
    );
    fs::write(dir.join("bus.conf"), settings).unwrap();
    let options = ["--nofork", "--print-address", "--config-file=bus.conf"];
    let mut daemon = Process::start_quietly(
        Command::new("dbus-daemon").env_clear().current_dir(dir).args(options),
    );
    daemon.line();
    daemon
}

/// A property, or nothing if its object has gone.
fn property<T: DeserializeOwned + Type>(
    bus: &Connection,
    owner: &str,
    path: &str,
    of: (&str, &str),
) -> Option<T> {
    let properties = Some("org.freedesktop.DBus.Properties");
    let reply = block_on(bus.call_method(Some(owner), path, properties, "Get", &of)).ok()?;
    Some(reply.body().deserialize::<as_variant::Deserialize<T>>().ok()?.0)
}
