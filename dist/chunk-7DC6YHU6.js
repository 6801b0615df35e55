var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:!0})},__copyProps=(to,from,except,desc)=>{if(from&&typeof from=="object"||typeof from=="function")for(let key of __getOwnPropNames(
from))!__hasOwnProp.call(to,key)&&key!==except&&__defProp(to,key,{get:()=>from[key],enumerable:!(desc=__getOwnPropDesc(from,key))||desc.enumerable});return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:!0}),mod);var stdin_exports={};__export(stdin_exports,{logParts:()=>logParts,manifestsAsJson:()=>manifestsAsJson,manifestsAsYaml:()=>manifestsAsYaml,planFile:()=>planFile,planFilePieces:()=>planFilePieces,terminal:()=>terminal});
module.exports=__toCommonJS(stdin_exports);var import_chunk_OAVOT6PF=require("./chunk-OAVOT6PF.js"),import_chunk_4JRP6GRT=require("./chunk-4JRP6GRT.js"),import_chunk_KBAWSQTE=require("./chunk-KBAWSQTE.js"),
import_chunk_Y5MX2EPP=require("./chunk-Y5MX2EPP.js"),import_chunk_FCRYXT6A=require("./chunk-FCRYXT6A.js"),import_node_util=require("node:util");function reviewIn(run){let{namespace,cluster}=(0,import_chunk_4JRP6GRT.leadOf)(
run).subject;return{namespace,server:cluster?.id,uid:cluster?.uid,tokens:run.sets.map(import_chunk_OAVOT6PF.planTokens).join("")}}function deployedEntry({status}){if(!status||!status.deployed&&status.
applies.length===0)return;let{commit,dirty,chart,locked,applies}=status;return{commit,dirty,chart,locked,applies}}function healthEntries({status,subject}){return(status?.objects??[]).map(({id,health,message})=>({
set:subject.name,...id,namespace:id.namespace||void 0,health,message}))}function setEntry(report){let{name,hasLeftFile}=report.subject,destroy=hasLeftFile?"removed":report.subject.destroy,{namespace,chart,
suspension,urls}=report,deployed=deployedEntry(report);return{name,namespace,status:(0,import_chunk_OAVOT6PF.statusOfSet)(report),chart,destroy,suspension,urls,deployed}}function objectEntry(object,set){
let{id,apiVersion,action,checked,source,fields,conflicts,notes,error,needsReview,movesTo}=object;return{set,apiVersion,kind:id.kind,namespace:id.namespace||void 0,name:id.name,action,checked,source,fields:fields.
map(({path,op,before,after})=>({path:(0,import_chunk_FCRYXT6A.printPath)(path),op,before,after})),conflicts:conflicts.map(({path,manager})=>({path:(0,import_chunk_FCRYXT6A.printPath)(path),manager})),
notes,error,needsReview,movesTo}}function setNameOf({overall},report){return overall&&report!==overall?report.subject.name:void 0}function sentencesIn(run,pick){return(0,import_chunk_OAVOT6PF.reportsIn)(
run).flatMap(report=>(pick(report)??[]).map(text=>(0,import_chunk_OAVOT6PF.withSetName)(run,report,text)))}function outcomeEntry(run){let whole=(0,import_chunk_4JRP6GRT.leadOf)(run).outcome;if(!whole)
return;let outcomes=(0,import_chunk_OAVOT6PF.reportsIn)(run).flatMap(({outcome})=>outcome??[]),reverted=outcomes.flatMap(outcome=>outcome.reverted??[]);return{...whole,reasons:sentencesIn(run,({outcome})=>outcome?.
reasons),objects:run.sets.flatMap(report=>(report.outcome?.objects??[]).map(({id,...rest})=>({set:setNameOf(run,report),...id,namespace:id.namespace||void 0,...rest}))),unreviewed:sentencesIn(run,({outcome})=>outcome?.
unreviewed),reverted:reverted.length>0?reverted:whole.reverted,undoneRollback:outcomes.find(({undoneRollback})=>undoneRollback)?.undoneRollback}}function fileEntry(run){let lead=(0,import_chunk_4JRP6GRT.leadOf)(
run),{command,subject,suspension}=lead;return{version:1,name:subject.name,environment:subject.environment,command,destroy:subject.destroy,status:(0,import_chunk_Y5MX2EPP.makesNoPlan)(command)?(0,import_chunk_OAVOT6PF.statusOfRun)(
run):void 0,suspension,deployed:deployedEntry(lead),health:command==="status"?run.sets.flatMap(healthEntries):void 0,urls:(0,import_chunk_OAVOT6PF.urlsIn)(run),sets:run.overall&&run.sets.map(setEntry),
objects:run.sets.flatMap(({objects,subject:subject2})=>objects.map(object=>objectEntry(object,subject2.name))),errors:(0,import_chunk_OAVOT6PF.reportsIn)(run).flatMap(report=>report.faults.map(fault=>({
set:setNameOf(run,report),...fault}))),notes:sentencesIn(run,({notes})=>notes),warnings:(0,import_chunk_OAVOT6PF.warningsIn)(run),outcome:outcomeEntry(run)}}function planFilePieces(run){let file=fileEntry(
run),texts=file.objects.map(object=>JSON.stringify(object));return(0,import_chunk_4JRP6GRT.leadOf)(run).command==="plan"&&!run.failed&&(file.review=reviewIn(run),file.checksum=(0,import_chunk_OAVOT6PF.planChecksum)(
file,texts)),[...Object.entries(file).filter(([,value])=>value!==void 0).flatMap(([key,value],index)=>{let name=`${index===0?"{":","}"${key}":`;return key!=="objects"?[name,JSON.stringify(value)]:[name,
"[",...texts.flatMap((text,at)=>at===0?text:[",",text]),"]"]}),`}
`]}function planFile(run){return planFilePieces(run).join("")}function manifestOf({fields}){return fields[0]?.after??null}function manifestsAsYaml({overall,sets}){return`${sets.flatMap(({subject,objects})=>objects.
map(object=>{let origin=[overall&&`Set: ${subject.name}`,object.source&&`Source: ${object.source.file}`].filter(Boolean);return["---",...origin.length>0?[`# ${(0,import_chunk_KBAWSQTE.plainLine)(origin.
join(", "))}`]:[],...(0,import_chunk_OAVOT6PF.yamlLines)(manifestOf(object))].join(`
`)})).join(`
`)}
`}function manifestsAsJson({sets}){let items=sets.flatMap(({objects})=>objects.map(manifestOf));return JSON.stringify({apiVersion:"v1",kind:"List",items},void 0,2)}var STYLES={"+":"green","-":"red","!":"\
yellow","@":"cyan"," ":"dim"};function plain(text){return text.map(piece=>typeof piece=="string"?piece:"code"in piece?piece.code:piece.strong).join("")}function entryLines(entry,{columns}){let{sets=[],
head,message,cells,members=[],diff}=entry,[first="",...rest]=message?.trim().split(/\r?\n/)??[],names=(0,import_chunk_OAVOT6PF.listOf)(entry).map(plain),isOne=members.length===1;return[[`  ${sets.length>
0?`[${sets.join(", ")}] `:""}${plain((0,import_chunk_KBAWSQTE.joined)([head,isOne?names:[],first?[first]:[]],": "))}`],...rest.map(line=>[`    ${line}`]),...(cells??[]).map((cell,index)=>[`    ${`${columns?.[index+
1]}:`.padEnd(12)}${plain(cell)}`]),...(isOne?[]:names).map(line=>[`    ${line}`,"dim"]),...(diff?.()??[]).map(({sign,text})=>[`    ${sign==="@"?"":`${sign} `}${text}`,STYLES[sign]])]}function tableLines({
entries}){let rows=entries.map(({head,cells=[]})=>[head,...cells].map(plain)),widths=(rows[0]??[]).map((_,column)=>Math.max(...rows.map(row=>row[column]?.length??0)));return rows.map(row=>row.map((cell,column)=>cell.
padEnd(widths[column]??0))).map(row=>[`  ${row.join("  ")}`.trimEnd()])}function sectionLines(section){let heading=[section.title,section.layout==="signal"?["bold","yellow"]:"bold"];return[[""],...section.
title?[heading]:[],...section.layout==="table"?tableLines(section):section.entries.flatMap(entry=>entryLines(entry,section)),...[section.caption??[],...section.advice??[]].filter(text=>text.length>0).
map(text=>[`  ${plain(text)}`])]}function paint(lines,{colour}){return lines.map(([text,style])=>colour&&style?(0,import_node_util.styleText)(style,(0,import_chunk_KBAWSQTE.plainLine)(text),{validateStream:!1}):
(0,import_chunk_KBAWSQTE.plainLine)(text)).join(`
`)}function logParts(report,options){let{subject,verdict,facts,sections,details}=(0,import_chunk_OAVOT6PF.outlineOf)(report),headline=[`${plain(subject)}: ${verdict.headline}`,["bold",report.failed?"r\
ed":"green"]];return{top:paint([headline,[plain(facts)],...sections.flatMap(sectionLines),[""]],options),sets:details.map(({set,changes,sections:sections2})=>({title:(0,import_chunk_KBAWSQTE.plainLine)(
`[${set}] ${plain(changes)}`),text:paint([...sections2.flatMap(sectionLines).slice(1),[""]],options)})),bottom:paint([[verdict.status,"bold"]],options)}}function terminal(report,options){let{top,sets,
bottom}=logParts(report,options),middle=sets.flatMap(({title,text})=>[paint([[`==> ${title}`,["bold","cyan"]]],options),text]);return[top,...middle,bottom].join(`
`)}0&&(module.exports={logParts,manifestsAsJson,manifestsAsYaml,planFile,planFilePieces,terminal});
module.exports = { __esModule: true, ...module.exports };
