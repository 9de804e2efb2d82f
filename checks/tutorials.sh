# The commands of both tutorials, in order, and the output that they show.
cp "${VELO_COMMAND:-$(velo_command)}" "$TEMPORARY/velo"
export PATH=$TEMPORARY:$PATH VELO=$ROOT CARGO_TARGET_DIR=$BUILD/tutorials

# shows LINE: whether the last block of commands printed a line that the page shows. "..." is any text.
shows() {
    local line
    while IFS= read -r line; do
        [[ $line = ${1//.../*} ]] && return
    done < <(tr '[]' '()' <"$TEMPORARY/printed")
    return 1
}

# follow PAGE: runs each shell block, saves a Rust block as the program, and compares each text block.
follow() (
    mkdir "$TEMPORARY/$1"
    cd "$TEMPORARY/$1"
    local line language= block= compared=0
    while IFS= read -r line <&3; do
        case $language:$line in
            :'```'*) language=${line#'```'} block= ;;
            :*) ;;
            sh:'```') eval "$block" >"$TEMPORARY/printed" </dev/null; language= ;;
            rust:'```') printf %s "$block" >src/main.rs; language= ;;
            text:'```') language= ;;
            text:*)
                shows "$(tr '[]' '()' <<<"$line")" ||
                    fail "docs/$1.md shows \"$line\", but the commands printed: $(cat "$TEMPORARY/printed")"
                compared=$((compared + 1))
                ;;
            sh:* | rust:*) block+=$line$'\n' ;;
            *) fail "docs/$1.md has a block of $language, which this check cannot run" ;;
        esac
    done 3<"$ROOT/docs/$1.md"
    [ "$compared" -gt 0 ] || fail "docs/$1.md shows no output"
)

follow tutorial-integrator
follow tutorial-researcher
