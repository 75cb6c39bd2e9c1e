import type { Labels } from '../../contracts/rules/labels';
import { runsLink } from '../route';

/** Each leads to the runs that have it. */
export function LabelLinks({ labels = {} }: { labels?: Labels }) {
  return (
    <>
      {Object.entries(labels).map(([name, value]) => (
        <a key={name} class="chip" href={runsLink({ label: `${name}=${value}` })}>
          {name}={value}
        </a>
      ))}
    </>
  );
}
