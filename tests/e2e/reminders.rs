//! Notifications come once, whatever happens to the daemon or the clock.

use std::{fs, path::PathBuf};

use agents_harness::{Machine, World, converge, eventually, field, system, world};

/// A machine whose notifications are appended to a file, one line each.
struct Desktop {
    machine: Machine,
    shown: PathBuf,
}

impl Desktop {
    fn new(mut machine: Machine, briefs: &str) -> Self {
        let shown = machine.user_home.join("shown");
        let script = r#"printf '%s\n' "$(printf '%s | %s' "$1" "$2" | tr '\n' ';')" >> "$0""#;
        fs::create_dir_all(&machine.home).unwrap();
        machine.env.insert("TZ".into(), "UTC".into());
        machine.configure(&format!(
            "[reminders]\nbriefs = {briefs}\ncommand = ['sh', '-c', {script:?}, {shown:?}]"
        ));
        Self { machine, shown }
    }

    /// An enabled one, whose clock [`Self::set_clock`] moves.
    fn at(world: &World, time: &str, briefs: &str) -> Self {
        let mut desktop = Self::new(world.machine("laptop"), briefs);
        let files = system(&["dpkg", "--listfiles", "libfaketime"]);
        let library = files.lines().find(|file| file.ends_with("/libfaketimeMT.so.1")).unwrap();
        let clock = desktop.machine.user_home.join("clock").display().to_string();
        let variables = [
            ("LD_PRELOAD", library),
            ("FAKETIME_TIMESTAMP_FILE", &clock),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
            ("NO_FAKE_STAT", "1"),
        ];
        desktop.machine.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
        desktop.set_clock(time);
        desktop.machine.enable(None);
        desktop
    }

    /// The clock stands still at `time`.
    fn set_clock(&self, time: &str) {
        let next = self.machine.user_home.join("clock.next");
        fs::write(&next, format!("{time}:00\n")).unwrap();
        fs::rename(next, self.machine.user_home.join("clock")).unwrap();
    }

    fn add(&self, title: &str, options: &[&str]) -> String {
        field(&self.machine.json(&[&["task", "add"], options, &["--", title]].concat()), "id")
    }

    fn all(&self) -> Vec<String> {
        fs::read_to_string(&self.shown).unwrap_or_default().lines().map(String::from).collect()
    }

    /// Waits for a notification that has `text`.
    #[track_caller]
    fn await_one(&self, text: &str) -> String {
        eventually(&format!("`{text}` is shown"), || {
            self.all().into_iter().find(|line| line.contains(text))
        })
    }

    /// Every notification so far. Two overdue tasks, one after the other, prove that a whole round
    /// has ended since the call. Their own reminders are left out.
    fn settled(&self) -> Vec<String> {
        for _ in 0..2 {
            let title = format!("probe {}.", self.all().len());
            let probe = self.add(&title, &["--due", "2020-01-01T12:00Z"]);
            self.await_one(&format!("Reminder | {title}"));
            self.machine.ok(&["task", "done", &probe]);
        }
        self.all().into_iter().filter(|line| !line.starts_with("Reminder | probe")).collect()
    }
}

#[test]
#[ignore = "needs libfaketime"]
fn a_reminder_fires_once_across_restarts_crashes_rebuilds_and_clock_changes() {
    let world = world!();
    let desktop = Desktop::at(&world, "2031-03-04 10:00", "[]");
    let laptop = &desktop.machine;
    let call = desktop.add("Call the bank", &["--due", "14:00"]);
    desktop.add("Silent", &["--due", "13:00", "--remind", "off"]);
    desktop.add("Plain day", &["--due", "today"]);
    laptop.ok(&["task", "done", &desktop.add("Finished", &["--due", "13:00"])]);
    desktop.set_clock("2031-03-04 13:44");
    assert_eq!(desktop.settled(), [""; 0]);

    // As after a laptop's sleep: no write and no timer says that the time has come.
    desktop.set_clock("2031-03-04 13:45");
    let reminder = desktop.await_one("Call the bank");
    assert!(reminder.starts_with("Reminder | ") && reminder.ends_with("due 14:00)"), "{reminder}");
    let once = [reminder];
    laptop.kill();
    assert_eq!(desktop.settled(), once);
    laptop.stop();
    assert_eq!(desktop.settled(), once);
    laptop.ok(&["log", "rebuild"]);
    laptop.ok(&["task", "edit", &call, "--title", "Call the other bank"]);
    for time in ["2031-03-03 09:00", "2031-03-04 13:50"] {
        desktop.set_clock(time);
        assert_eq!(desktop.settled(), once);
    }

    laptop.ok(&["task", "edit", &call, "--due", "14:01"]);
    desktop.await_one("due 14:01");
    assert_eq!(desktop.settled().len(), 2);
}

#[test]
#[ignore = "needs libfaketime"]
fn missed_reminders_come_late_and_a_heap_of_them_as_one() {
    let world = world!();
    let desktop = Desktop::at(&world, "2031-03-04 10:00", "[]");
    desktop.add("Renew the passport", &["--due", "2031-04-04", "--remind", "30d"]);
    (1..=7)
        .for_each(|n| _ = desktop.add(&format!("Chore {n}"), &["--due", &format!("+{n}w noon")]));

    desktop.machine.stop();
    desktop.set_clock("2031-03-05 09:00");
    let shown = desktop.settled();
    assert!(shown.len() == 1 && shown[0].contains("Renew the passport"), "{shown:?}");

    desktop.machine.stop();
    desktop.set_clock("2032-01-01 09:00");
    desktop.machine.status();
    let summary = desktop.await_one("7 reminders | Chore 7");
    assert!(summary.ends_with(";and 2 more"), "{summary}");
    assert_eq!(desktop.settled().len(), 2);
}

#[test]
#[ignore = "needs libfaketime"]
fn a_brief_comes_once_and_only_with_something_to_say() {
    let world = world!();
    let desktop = Desktop::at(&world, "2031-03-04 09:00", "['08:30', '17:00']");
    let record = desktop.machine.home.join("notified");
    eventually("the empty brief has passed", || record.exists().then_some(()));
    desktop.add("Water the plants", &["--due", "today"]);
    assert_eq!(desktop.settled(), [""; 0]);

    desktop.machine.stop();
    desktop.set_clock("2031-03-07 18:00");
    desktop.machine.status();
    let once = [desktop.await_one("Brief: 1 overdue | Water the plants")];
    desktop.machine.kill();
    for time in ["2031-03-07 08:45", "2031-03-07 18:00"] {
        desktop.set_clock(time);
        assert_eq!(desktop.settled(), once);
    }
}

#[test]
fn the_machine_whose_claim_lost_is_told_once() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let task = laptop.add_task("Contested");
    converge(&[&laptop, &server]);
    let desktops = [laptop, server].map(|machine| Desktop::new(machine, "[]"));
    let machines = desktops.each_ref().map(|desktop| &desktop.machine);
    machines.iter().for_each(|machine| _ = machine.ok(&["sync", "pause"]));
    for machine in machines {
        machine.stop();
        machine.ok(&["task", "claim", &task, "--as", &format!("{}-agent", machine.name)]);
    }
    machines.iter().for_each(|machine| _ = machine.ok(&["sync", "resume"]));
    converge(&machines);

    let winner = field(&machines[0].json(&["task", "show", &task])["claim"], "machine");
    let loser = desktops.iter().find(|desktop| desktop.machine.name != winner).unwrap();
    let once = [loser.await_one(&format!("Lost claim | {}-agent lost", loser.machine.name))];
    loser.machine.stop();
    assert_eq!(loser.settled(), once);
    assert_eq!(desktops.iter().flat_map(Desktop::all).filter(|it| it.contains("Lost")).count(), 1);
}

#[test]
fn a_command_that_hangs_is_killed_with_its_children_and_stops_nothing() {
    let world = world!();
    let (laptop, pids) = (world.machine("laptop"), world.file("pids", ""));
    laptop.enable(None);
    let script = r#"sleep 600 & echo $! >> "$0"; wait"#;
    laptop.configure(&format!(
        "[reminders]\nbriefs = []\ncommand = ['sh', '-c', {script:?}, {pids:?}]"
    ));
    laptop.stop();
    let is_gone = |pid: &str| {
        !fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.starts_with(b"sleep"))
    };
    let started = |nth| {
        laptop.ok(&["task", "add", "Overdue", "--due", "2020-01-01T12:00Z"]);
        eventually("the command runs", || {
            fs::read_to_string(&pids).unwrap().lines().nth(nth).map(String::from)
        })
    };
    let (first, second) = (started(0), started(1));
    eventually("the first is killed", || is_gone(&first).then_some(()));
    laptop.stop();
    eventually("the second ends with the daemon", || is_gone(&second).then_some(()));
}

#[test]
fn a_headless_machine_records_nothing_and_bad_settings_are_refused() {
    let world = world!();
    let server = world.machine("server");
    server.enable(None);
    server.ok(&["task", "add", "Overdue", "--due", "2020-01-01T12:00Z"]);
    server.stop();
    server.status();
    server.stop();
    assert!(!server.home.join("notified").exists());

    server.configure("[reminders]\nbriefs = ['8.30']");
    server.fails(&["task", "list"], "such as \"08:30\"");
}

#[test]
#[ignore = "needs dbus-daemon, libnotify-bin and python3-dbusmock"]
fn a_title_reaches_the_desktop_as_plain_text() {
    let world = world!();
    let (mut laptop, mut session) = (world.machine("laptop"), world.machine("session"));
    laptop.enable(None);
    laptop.configure("[reminders]\nbriefs = []");
    laptop.stop();

    // A bus of the test's own, which can start no service, and a desktop that logs what it gets.
    let (address, log) =
        (format!("unix:path={}", world.path("bus").display()), world.file("log", ""));
    let settings = format!(
        "<busconfig><listen>{address}</listen><policy context='default'><allow own='*'/>\
         <allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>"
    );
    let settings = world.file("bus.conf", settings);
    for machine in [&mut laptop, &mut session] {
        machine.env.insert("DBUS_SESSION_BUS_ADDRESS".into(), address.clone());
    }
    let mut start = |script: String| {
        session.wrapper = vec!["sh".into(), "-c".into(), script];
        let running = session.spawn(&[]);
        session.wrapper.clear();
        running
    };
    let mut bus =
        start(format!("exec dbus-daemon --nofork --print-address --config-file={settings}"));
    bus.line();
    let _desktop = start(format!(
        "LC_ALL=C.UTF-8 exec /usr/bin/python3 -m dbusmock --template notification_daemon --logfile {log}"
    ));
    eventually("the desktop answers", || {
        start("exec notify-send ready".into()).succeeds().then_some(())
    });

    laptop.ok(&["task", "add", "--due", "2020-01-01T12:00Z", "--", r"-u <b>Zoë</b> & \074i"]);
    let shown = eventually("the desktop has it", || {
        fs::read_to_string(&log).ok().filter(|log| log.contains("due"))
    });
    assert!(shown.contains(r#""Reminder" "-u &lt;b&gt;Zoë&lt;/b&gt; &amp; \074i ("#), "{shown}");
}
