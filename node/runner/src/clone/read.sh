# Prints the state of a clone: `proposed`, `known`, or a line with a commit and the head that it sits on,
# and then a pack of all that the proposer lacks. Exit code 3 says that the clone holds more than that.
state=$1 base=$2 proposed=$3 known_head=$4 known=$5
PATH=$PATH:/usr/bin:/bin
git() { command git -c core.hooksPath=/dev/null -c core.splitIndex=false -c core.safecrlf=false "$@"; }

# With an index and objects of its own, it takes no lock and leaves nothing that the job would notice.
own=.git/agents-checkpoint
[ -d .git ] || { echo "it has no .git folder" >&2; exit 1; }
mkdir -p $own/objects
rm -f $own/index $own/index.lock
[ ! -e .git/index ] || cp -p .git/index $own/index
export GIT_INDEX_FILE="$PWD/$own/index" GIT_OBJECT_DIRECTORY="$PWD/$own/objects"
export GIT_ALTERNATE_OBJECT_DIRECTORIES=.git/objects GIT_NO_REPLACE_OBJECTS=1

head=$(git rev-parse --quiet --verify 'HEAD^{commit}') || [ $? = 1 ]
more=0
if [ "$state" = running ]; then
    # Files come and go under it. Exit code 1 says that it has added all the others.
    add() { git add --all --ignore-errors >/dev/null || [ $? = 1 ]; }
    add 2>/dev/null || add 2>/dev/null || add
else
    said=$(LC_ALL=C git -c advice.addEmbeddedRepo=false add --all --ignore-errors 2>&1) || more=3
    [ -z "$said" ] || echo "$said" >&2
    # Of a folder that it cannot read, git only warns.
    case $said in *"could not open directory"*) more=3 ;; esac
    # Other branches, tags and stashes, unless they were pushed.
    elsewhere=$(git rev-list --max-count=1 --all --not --remotes ${head:+"$head"} "$proposed")
    [ -z "$elsewhere" ] || more=3
    for unfinished in MERGE_HEAD rebase-merge rebase-apply sequencer worktrees shallow; do
        [ ! -e .git/$unfinished ] || more=3
    done
    case $(git ls-files --stage) in 160000\ * | *"
160000 "*) more=3 ;; esac
fi
tree=$(git write-tree)

is_as() { [ "$1" = "$head" ] && [ "$(git rev-parse --quiet --verify "$2^{tree}")" = "$tree" ]; }
if is_as "$base" "$proposed"; then
    echo proposed
elif [ -n "$known" ] && is_as "$known_head" "$known"; then
    echo known
else
    commit=$head
    [ -n "$head" ] && is_as "$head" "$head" ||
        commit=$(git commit-tree --no-gpg-sign ${head:+-p "$head"} -m "Changes that the job left uncommitted" "$tree")
    echo "$commit" ${head:+"$head"}
    printf '%s\n' "$commit" ${base:+"^$base"} | git pack-objects --quiet --revs --thin --delta-base-offset --stdout
fi
exit $more
