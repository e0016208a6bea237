export type Transfer = object;
