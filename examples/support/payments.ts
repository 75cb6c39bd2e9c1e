// A stand-in for a payment provider. No money moves.

export interface RefundRequest {
  /** The provider gives this back in its webhook. */
  ticket: string;
  order: string;
  cents: number;
}

/** What the provider has been asked to pay, in this process. */
export const refundRequests: RefundRequest[] = [];

export function requestRefund(request: RefundRequest): void {
  refundRequests.push(request);
}

/** Calls the desk's webhook, as the provider would once the bank has paid, and gives the desk's response. */
export async function confirmRefund(webhook: string, request: RefundRequest): Promise<string> {
  const body = JSON.stringify({ ...request, receipt: `re_${request.order}` });
  const response = await fetch(webhook, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  return `${response.status} ${await response.text()}`;
}
