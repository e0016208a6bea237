export type History = object;
export type StorageOptions = object;
