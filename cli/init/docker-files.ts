// The files with which `perdure init --docker` deploys the user's own repository.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseDocument } from 'yaml';

const USUAL = { dockerfile: 'Dockerfile', ignore: '.dockerignore', compose: 'docker-compose.yml' };
/** For a repository that has a Docker setup of its own. */
const BESIDE = {
  dockerfile: 'perdure.Dockerfile',
  ignore: 'perdure.Dockerfile.dockerignore',
  compose: 'docker-compose.perdure.yml',
};
const DEPLOY = 'deploy/temporal';

const IGNORED = `.git
**/node_modules
# Run data and secrets stay out of the image.
**/.perdure
**/.env
**/.env.*
**/*.pem
**/*.key
`;

const INSTALL_GIT = `# A dependency comes from git.
RUN apt-get update && apt-get install -y --no-install-recommends git ca-certificates && rm -r /var/lib/apt/lists
`;

const dockerfile = (
  config: string,
  needsGit: boolean,
): string => `# A Perdure worker. Debian, because Temporal's native module has no build for Alpine.
FROM node:${process.versions.node}-bookworm-slim
WORKDIR /app
${needsGit ? INSTALL_GIT : ''}
COPY . ./
# Install scripts may need the development packages. They go again in the same step, so no layer holds them.
RUN npm ci --no-audit --no-fund --cache .npm && npm prune --omit=dev --no-audit --no-fund --cache .npm && rm -r .npm
# The native module needs root certificates for TLS, and this base image has only those inside Node.
RUN node -p "tls.rootCertificates.join('\\n')" > roots.pem
# A new volume takes its owner from the folder that it covers.
RUN install -d -o 1000 -g 1000 .perdure .perdure/blobs
ENV CONFIG=${config} NODE_ENV=production SSL_CERT_FILE=/app/roots.pem PATH=/app/node_modules/.bin:$PATH

USER 1000:1000
EXPOSE 9090
HEALTHCHECK --interval=10s --start-period=60s CMD node -e "fetch('http://127.0.0.1:9090/readyz').then((r) => process.exit(r.ok ? 0 : 1))"
CMD ["sh", "-c", "exec perdure worker --config \\"$CONFIG\\" --health-port 9090 --health-host 0.0.0.0"]
`;

export interface DockerFiles {
  files: Record<string, string>;
  /** The command that starts it all. */
  command: string;
  /** What would keep the image from building or running. */
  warnings: string[];
}

export function dockerFiles(config: string): DockerFiles {
  const isTaken = [...Object.values(USUAL), 'compose.yaml', 'compose.yml', 'docker-compose.yaml'].some(existsSync);
  const names = isTaken ? BESIDE : USUAL;
  const home = dirname(require.resolve('perdure/package.json'));
  const shipped = (path: string): string => readFileSync(join(home, path), 'utf8');

  const compose = parseDocument(shipped('docker-compose.yml').replaceAll('./deploy:', `./${DEPLOY}:`));
  // Compose then names the volumes after the folder, so two projects never share a database.
  compose.delete('name');
  compose.setIn(['services', 'worker', 'build'], { context: '.', dockerfile: names.dockerfile });

  const dependencies = readDependencies();
  const needsGit = Object.values(dependencies).some((spec) => /^git|^[\w-]+\/[\w.-]+(#|$)/.test(spec));
  return {
    files: {
      [names.dockerfile]: dockerfile(config, needsGit),
      [names.ignore]: IGNORED,
      [names.compose]: compose.toString({ lineWidth: 0 }),
      ...Object.fromEntries(
        readdirSync(join(home, 'deploy')).map((name) => [`${DEPLOY}/${name}`, shipped(`deploy/${name}`)]),
      ),
    },
    command: `docker compose ${isTaken ? `--file ${names.compose} ` : ''}up --build`,
    warnings: warningsFor(dependencies),
  };
}

function readDependencies(): Record<string, string> {
  // `require` accepts a byte order mark, and names the file in an error.
  return existsSync('package.json') ? (require(join(process.cwd(), 'package.json')).dependencies ?? {}) : {};
}

function warningsFor({ perdure, ioredis }: Record<string, string>): string[] {
  return [
    !perdure && 'The image holds no development packages, so list perdure under "dependencies" in package.json.',
    /^(file:)?(\.\.|\/|~)/.test(perdure ?? '') &&
      `Docker cannot see ${perdure}. Copy Perdure's tarball into this folder, and install it from here.`,
    !ioredis && 'Live text travels through Valkey, which needs a package. Run: npm install ioredis',
    !existsSync('package-lock.json') &&
      'The Dockerfile installs with "npm ci". Make package-lock.json with "npm install", or change that line.',
  ].filter((warning) => warning !== false);
}
