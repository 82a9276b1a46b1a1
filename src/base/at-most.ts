/**
 * The options of an `LRUCache` that holds at most so many entries, and grows as it fills. With its own `max`, a cache
 * takes the memory for all its entries as it is made, and most of a worker's caches stay nearly empty.
 */
export const atMost = (entries: number) => ({ maxSize: entries, sizeCalculation: () => 1 });
