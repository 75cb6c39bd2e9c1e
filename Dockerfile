# A Perdure worker. Debian, because Temporal's native module has no build for Alpine.
FROM node:20.20.2-bookworm-slim
WORKDIR /app

# The devDependencies hold the compiler, and the optional peers that built-in tools load.
# Of the install scripts only Deno's is needed: it puts its program in place, which the worker's user may not do.
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund --cache .npm && npm rebuild deno && rm -r .npm

COPY . ./
# The links let a config in any folder import `perdure`, and put the command on PATH.
RUN npm run build && ln -s .. node_modules/perdure && ln -s ../../dist/cli/main.js node_modules/.bin/perdure
# The native module needs root certificates for TLS, and this base image has only those inside Node.
RUN node -p "tls.rootCertificates.join('\n')" > roots.pem
# A new volume takes its owner from the folder that it covers.
RUN install -d -o 1000 -g 1000 .perdure .perdure/blobs

ARG CONFIG=examples/research/perdure.config.ts
RUN test -f "$CONFIG" || { echo "$CONFIG is not in the build context. Name a config inside this folder." >&2; exit 1; }
ENV CONFIG=$CONFIG NODE_ENV=production SSL_CERT_FILE=/app/roots.pem PATH=/app/node_modules/.bin:$PATH

USER 1000:1000
EXPOSE 9090
HEALTHCHECK --interval=10s --start-period=60s CMD node -e "fetch('http://127.0.0.1:9090/readyz').then((r) => process.exit(r.ok ? 0 : 1))"
CMD ["sh", "-c", "exec perdure worker --config \"$CONFIG\" --health-port 9090 --health-host 0.0.0.0"]
