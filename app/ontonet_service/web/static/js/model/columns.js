// The columns that a source can draw, the most important first. A report holds only a few.
export const byImportance = (model) => model.columns.toSorted((a, b) => b.importance - a.importance);

export const drawable = (model, source) => source.columns ?? byImportance(model).map((column) => column.name);
