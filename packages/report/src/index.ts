export { annotatePhoto } from "./annotate.js";
export { lineChartSvg, type LineChart } from "./chart.js";
export { contactSheet, type SheetItem } from "./contact-sheet.js";
export { evaluationReport, type ReportContents } from "./evaluation/page.js";
export type { TrainingRecord } from "./evaluation/paper-charts.js";
