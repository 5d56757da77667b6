//! Only the owner's approver, in time and over this very request, allows anything.

use agents_api::{Client, Home, job::ReadSpec, request::Read};
use agents_crdt::{
    Event,
    job::{Consent, JobEvent, Request, Scope, Spec, Step},
};
use agents_harness::{Machine, Rogue, Site, converge, eventually, world};
use agents_log::{
    now,
    trust::{Action, Approver},
};
use agents_shared::{Identity, RecoveryCode, SigningKey};

use super::{await_request, decisions, output, visit};

fn read(machine: &Machine, job: &str, request: &str) -> (Spec, Request) {
    let mut client = Client::connect(&Home::at(machine.home.clone())).unwrap();
    let (job, request) = (job.parse().unwrap(), request.parse().unwrap());
    (client.call(&ReadSpec { id: job }).unwrap(), client.call(&Read { job, request }).unwrap())
}

fn sign(rogue: &Rogue, key: &SigningKey, spec: &Spec, request: &Request) -> Consent {
    Consent::sign(key, spec, request, Scope::Once, rogue.space.replica().context(), now())
}

fn attach(rogue: &mut Rogue, spec: &Spec, consent: Consent) {
    rogue.write(&Event::Job(JobEvent::Noted(spec.id(), Step::Allowed(consent.into()))));
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn no_other_signature_allows_a_request() {
    let world = world!();
    let ((_relay, laptop, server), site) = (world.pair(), Site::saying("the page"));
    let go = visit(&site);
    let job = laptop.propose(&server, None, &["--approve"], &format!("{go}; {go}"));
    let first = await_request(&laptop, &job, &[]);
    let (spec, earlier) = read(&laptop, &job, &first);
    let mut rogue = Rogue::on(&laptop);
    let (approver, good) = (rogue.approver(), sign(&rogue, &rogue.approver(), &spec, &earlier));
    attach(&mut rogue, &spec, good.clone());
    drop(rogue);
    let second = await_request(&laptop, &job, &[&first]);
    let (_, request) = read(&laptop, &job, &second);

    let mut rogue = Rogue::on(&laptop);
    let [guest, theirs, revoked] = [(); 3].map(|()| Identity::generate(&mut rand::rng()));
    let add = |it: &Identity| Action::AddApprover(Approver { key: it.key(), machine: None });
    rogue.state(&approver, rogue.owner, Action::AddPerson(guest.public()));
    rogue.state(&guest.signing, guest.key(), add(&theirs));
    let root = std::fs::read_to_string(laptop.recovery_file()).unwrap();
    let root = root.parse::<RecoveryCode>().unwrap().root();
    rogue.state(&root.signing, rogue.owner, add(&revoked));
    let (mut renamed, mut widened) = (good.clone(), sign(&rogue, &approver, &spec, &request));
    (renamed.request, widened.scope) = (request.id(), Scope::Job);
    let forgeries = [
        good,
        renamed,
        widened,
        sign(&rogue, &rogue.identity.signing, &spec, &request),
        sign(&rogue, &theirs.signing, &spec, &request),
        sign(&rogue, &revoked.signing, &spec, &request),
        sign(&rogue, &approver, &Spec { attempt: 2, ..spec.clone() }, &request),
    ];
    server.ok(&["sync", "pause"]);
    forgeries.into_iter().for_each(|consent| attach(&mut rogue, &spec, consent));
    rogue.state(&approver, rogue.owner, Action::Revoke(vec![revoked.key()]));
    drop(rogue);
    laptop.ok(&["sync"]);
    server.ok(&["sync", "resume"]);
    converge(&[&laptop, &server]);

    // The server has looked at them all by the time that it has run a later job.
    laptop.ok(&["job", "wait", &laptop.propose(&server, None, &["--approve"], "true")]);
    assert_eq!(await_request(&server, &job, &[]), second);
    assert_eq!(site.heard().matches("GET").count(), 1);
    laptop.ok(&["job", "allow", &job]);
    assert_eq!(output(&laptop, &job).matches("the page").count(), 2);
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn a_denial_wins_a_tie_and_a_late_signature_allows_nothing() {
    let world = world!();
    let ((_relay, laptop, server), site) = (world.pair(), Site::saying("the page"));
    let go = visit(&site);
    let job = laptop.propose(&server, None, &["--approve"], &go);
    let request = await_request(&laptop, &job, &[]);
    server.ok(&["sync", "pause"]);
    laptop.ok(&["job", "allow", &job]);
    laptop.ok(&["job", "deny", &job, &request]);
    server.ok(&["sync", "resume"]);
    output(&laptop, &job);
    assert_eq!(decisions(&laptop, &job), ["denied machine: laptop"]);

    // The second visit comes once the signature for the first has arrived.
    let go_on = Site::saying("");
    server.configure(&format!("[jobs]\ndomains = ['127.0.0.1:{}']", go_on.port));
    server.configure("[review]\nask_for = '6s'");
    let pause = format!("until curl -sf {}/now; do sleep 0.1; done", go_on.url());
    let job = laptop.propose(&server, None, &["--approve"], &format!("{go}; {pause}; {go}"));
    let (spec, request) = read(&laptop, &job, &await_request(&laptop, &job, &[]));
    let mut rogue = Rogue::on(&laptop);
    let context = rogue.space.replica().context();
    let consent = Consent::sign(&rogue.approver(), &spec, &request, Scope::Job, context, now());
    eventually("it has expired", || (!go_on.heard().is_empty()).then_some(()));
    attach(&mut rogue, &spec, consent);
    drop(rogue);
    converge(&[&laptop, &server]);
    go_on.put("/now", "");
    output(&laptop, &job);
    assert_eq!(decisions(&laptop, &job), ["denied timeout: nobody answered"; 2]);
    assert_eq!(site.heard(), "");
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn revoking_an_approver_ends_what_it_allowed_for_the_job() {
    let world = world!();
    let ((_relay, laptop, server), [site, gate]) = (world.pair(), ["page", ""].map(Site::saying));
    let (phone, go) = (world.machine("phone"), visit(&site));
    phone.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    let script = format!("{go}; {go}; {}; {go}", visit(&gate));
    let job = laptop.propose(&server, None, &["--approve"], &script);
    let first = await_request(&phone, &job, &[]);
    phone.ok(&["job", "allow", &job, "--for-job"]);
    let at_gate = await_request(&laptop, &job, &[&first]);
    laptop.ok(&["node", "revoke", "phone", "--yes"]);
    laptop.ok(&["job", "allow", &job]);
    await_request(&laptop, &job, &[&at_gate]);
    assert_eq!(site.heard().matches("GET").count(), 2);
}
