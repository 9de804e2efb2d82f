# Key files and ciphertexts exchanged with Bouncy Castle at each level, and the examples of docs/java.md.
command -v javac >/dev/null || need_debian default-jdk-headless
command -v mvn >/dev/null || need_debian maven
source checks/lib/manual.sh

cp "$(velo_command)" checks/java/*.java "$TEMPORARY"
cd "$TEMPORARY"
export PATH=$TEMPORARY:$PATH
# These runs are too short for the optimising compiler to pay.
export MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1"
java() { command java -XX:TieredStopAtLevel=1 "$@"; }
javac() { command javac -J-XX:TieredStopAtLevel=1 "$@"; }

run_example java Setup
source <(example java Setup sh | grep ^export)

for heading in "A key from Java" "A key from Velo"; do
    run_example java "$heading" >secrets
    { read -r long && read -r short; } < <(awk '{ print length, $0 }' secrets | sort -rn | cut -d' ' -f2)
    [[ ${#long} = 64 && ${#short} = 32 && $long = "$short"* ]] || fail "$heading: the secrets differ"
done

javac Interoperation.java
java Interoperation
