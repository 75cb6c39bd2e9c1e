// The desk's two tenants and their orders. All of it is sample data.
import { z } from 'zod';

/** The default lets a chat box start a run with no context. A real desk takes the tenant from whoever signed in. */
export const deskContext = z.object({ tenant: z.enum(['north', 'south']).default('north') });

export type Tenant = z.output<typeof deskContext>['tenant'];

export interface Shop {
  name: string;
  givesVouchers: boolean;
  policy: string;
  orders: Record<string, { item: string; cents: number }>;
}

export const SHOPS: Record<Tenant, Shop> = {
  north: {
    name: 'North Cycles',
    givesVouchers: true,
    policy: 'Parts can be returned within 60 days, and frames have a warranty of five years.',
    orders: {
      1042: { item: 'bicycle lamp', cents: 2500 },
      1043: { item: 'floor pump', cents: 3900 },
      1044: { item: 'touring frame', cents: 64_900 },
      1045: { item: 'saddle', cents: 5400 },
      1046: { item: 'bell', cents: 1200 },
    },
  },
  south: {
    name: 'South Teas',
    givesVouchers: false,
    policy: 'Unopened tins can be returned within 14 days.',
    orders: {
      1042: { item: 'tin of green tea', cents: 1400 },
      1043: { item: 'teapot', cents: 4200 },
    },
  },
};

export const shopOf = (context: unknown): Shop => SHOPS[deskContext.parse(context).tenant];
