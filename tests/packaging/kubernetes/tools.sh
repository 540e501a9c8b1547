#!/usr/bin/env bash
# Fetches what checks.py needs into the folder $1. It needs micromamba and Go, and takes about ten minutes once.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"

[ -x programs/bin/helm ] || micromamba create --quiet --yes --prefix "$PWD/programs" --channel conda-forge \
    etcd kubernetes-client kubernetes-helm kubernetes-server=1.34

module() { go mod download -json "github.com/$1" | python3 -c 'import json, sys; print(json.load(sys.stdin)["Dir"])'; }
argo=$(module argoproj/argo-rollouts@v1.9.2)
flagger=$(module fluxcd/flagger@v1.36.1)
operator=$(module prometheus-operator/prometheus-operator@v0.94.2)

mkdir -p definitions
install -m 644 "$argo"/manifests/crds/{analysis-template,rollout}-crd.yaml "$flagger/artifacts/flagger/crd.yaml" \
    "$operator/example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml" definitions

if [ ! validate_rollout -nt "$here/validate_rollout.go" ]; then
    mkdir -p argo/cmd/validate
    cp -R "$argo/." argo
    chmod -R u+w argo
    cp "$here/validate_rollout.go" argo/cmd/validate
    go -C argo build -o ../validate_rollout ./cmd/validate
fi
