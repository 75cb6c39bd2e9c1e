import { count } from '../../util/count';
import type { ToolStats } from '../api/types';
import { formatMs, formatNumber, sentenceCase } from '../format';

const SHOWN = 20;

/** For each tool, its calls by how they went, and how long they took. The most troublesome comes first. */
export function ToolChart({ stats }: { stats: ToolStats[] }) {
  if (!stats.length) return <p class="muted">No tool has been called yet.</p>;
  const shown = stats.slice(0, SHOWN);
  const most = Math.max(...shown.map(({ calls }) => calls));
  const slowest = Math.max(1, ...shown.map(({ latency }) => latency?.p95Ms ?? 0));
  const width = (amount: number, of: number) => ({ width: `${(100 * amount) / of}%` });
  return (
    <>
      <table class="tool-chart">
        <thead>
          <tr>
            <th>Tool</th>
            <th>Calls</th>
            <th>Median and 95th percentile</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((each) => {
            const { tool, calls, invalid, failures, latency } = each;
            return (
              <tr key={tool}>
                <th scope="row">
                  <code>{tool}</code>
                </th>
                <td>
                  <span class="bar">
                    <i class="good" style={width(Math.max(0, calls - invalid - failures), most)} />
                    <i class="attention" style={width(invalid, most)} />
                    <i class="bad" style={width(failures, most)} />
                  </span>
                  <small>{describe(each)}</small>
                </td>
                <td>
                  {latency && (
                    <>
                      <span class="bar">
                        <i class="input" style={width(latency.medianMs, slowest)} />
                        <i class="cached" style={width(latency.p95Ms - latency.medianMs, slowest)} />
                      </span>
                      <small>
                        {formatMs(latency.medianMs)} · {formatMs(latency.p95Ms)}
                      </small>
                    </>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <p class="legend">
        <span>
          <i class="good" /> no fault
        </span>
        <span>
          <i class="attention" /> invalid arguments
        </span>
        <span>
          <i class="bad" /> the tool failed
        </span>
        {stats.length > SHOWN && <span>and {count(stats.length - SHOWN, 'more tool')}</span>}
      </p>
    </>
  );
}

function describe({ calls, invalid, fields: [often], failures, retries, errors }: ToolStats): string {
  const codes = Object.keys(errors).map((code) => sentenceCase(code).toLowerCase());
  return [
    count(calls, 'call'),
    invalid && `${formatNumber(invalid)} invalid${often ? `, most often ${often.field}` : ''}`,
    failures && `${formatNumber(failures)} failed`,
    retries && count(retries, 'retry', 'retries'),
    codes.join(', '),
  ]
    .filter(Boolean)
    .join(' · ');
}
