# Fills a new clone with the files of commit $1. Its branch is at $2, and what differs stays uncommitted.
read -r _
[ "$1" != "$2" ] || exec git read-tree --reset -u "$1"
git read-tree --reset -u "$1"

# A file that was added although git ignores it would be lost if it left the index.
forced=.git/forced
git ls-files -z --cached --ignored --exclude-standard >$forced
git reset --quiet
[ ! -s $forced ] || git --literal-pathspecs add --force --pathspec-file-nul --pathspec-from-file=$forced
command -p rm $forced
