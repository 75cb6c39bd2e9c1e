#!/bin/sh
# Readies a namespace for Perdure, and can be run again. The CLI reads TEMPORAL_ADDRESS and its other variables.
set -eu
namespace=${TEMPORAL_NAMESPACE:-default}
retention=${RETENTION:-90d}

# A server opens its port before it is ready, and takes some seconds to learn of a new namespace.
patiently() {
  tries=1
  until "$@"; do
    if [ "$tries" -ge 30 ]; then
      echo "Gave up on the namespace $namespace. The cause is above." >&2
      exit 1
    fi
    tries=$((tries + 1))
    sleep 2
  done
}

set_retention() {
  action=update
  temporal operator namespace describe --namespace "$namespace" >/dev/null 2>&1 || action=create
  temporal operator namespace "$action" --namespace "$namespace" --retention "$retention"
}

patiently set_retention
for attribute in PerdureAgent=Keyword PerdureStatus=Keyword PerdureLabels=KeywordList; do
  patiently temporal operator search-attribute create --namespace "$namespace" \
    --name "${attribute%=*}" --type "${attribute#*=}"
done
