// The shop's records, as far as the tools look into them.

export interface Address {
  address1: string;
  address2: string;
  city: string;
  state: string;
  country: string;
  zip: string;
}

export interface Variant {
  item_id: string;
  options: Record<string, string>;
  available: boolean;
  price: number;
}

export interface Product {
  product_id: string;
  name: string;
  variants: Record<string, Variant>;
}

export interface PaymentMethod {
  id: string;
  source: 'gift_card' | 'paypal' | 'credit_card';
  /** A gift card's. */
  balance?: number;
}

export interface User {
  user_id: string;
  name: { first_name: string; last_name: string };
  email: string;
  address: Address;
  payment_methods: Record<string, PaymentMethod>;
}

export type Item = Omit<Variant, 'available'> & { product_id: string };

export interface Order {
  order_id: string;
  user_id: string;
  status: string;
  address: Address;
  items: Item[];
  payment_history: { transaction_type: 'payment' | 'refund'; amount: number; payment_method_id: string }[];
  /** What the customer asked for when the order left the status `pending` or `delivered`. */
  request?: object;
}

export interface Records {
  products: Product;
  users: User;
  orders: Order;
  tickets: { summary: string };
}

export type Kind = keyof Records;
export type Tables = { [K in Kind]?: Record<string, Records[K]> };
