//! The main socket: one line in, one line out, for the owner's own processes only.

use std::{io, os::unix::fs::PermissionsExt, sync::Arc, time::Duration};

use agents_api::{Home, REQUEST_LIMIT};
use agents_log::files;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{UnixListener, UnixStream},
};

use crate::{node::Node, ops, post::Peer};

pub(crate) fn listen(home: &Home) -> io::Result<UnixListener> {
    files::absent_is_fine(fs_err::remove_file(home.socket()))?;
    let listener = files::with_socket(&home.socket(), |socket| UnixListener::bind(socket))?;
    fs_err::set_permissions(home.socket(), std::fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}

pub(crate) async fn serve(node: Arc<Node>, listener: UnixListener) {
    let owner = rustix::process::geteuid().as_raw();
    loop {
        match listener.accept().await {
            Ok((stream, _)) if stream.peer_cred().is_ok_and(|peer| peer.uid() == owner) => {
                let pid = stream.peer_cred().ok().and_then(|peer| peer.pid());
                let peer = Peer::new(node.clone(), pid, None);
                tokio::spawn(async move { attend(&peer, stream).await });
            }
            Ok(_) => tracing::warn!("refused a connection from another user"),
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

pub(crate) async fn attend(peer: &Peer, mut stream: UnixStream) -> io::Result<()> {
    let (requests, mut replies) = stream.split();
    let mut requests = BufReader::new(requests);
    loop {
        let mut line = Vec::new();
        (&mut requests).take(REQUEST_LIMIT).read_until(b'\n', &mut line).await?;
        if !line.ends_with(b"\n") {
            return Ok(());
        }
        // A request that waits, as for a job, ends when its caller is gone.
        let hung_up = async {
            match requests.fill_buf().await {
                Ok([]) | Err(_) => {}
                Ok(_) => std::future::pending().await,
            }
        };
        let mut reply = tokio::select! {
            biased;
            reply = ops::perform(peer, &line) => reply,
            () = hung_up => return Ok(()),
        };
        reply.push(b'\n');
        replies.write_all(&reply).await?;
    }
}
